/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"
#include "common/record.h"

/* Sites have this text in their saved jobs: it must always read the same. */
#define VERSION_1 \
	"[releasable/1 WAITING " \
	"tokens=license/abaqus@flex=10,gres/license:ansys=2 " \
	"for=12 from=3,4 cause=server why=preempted " \
	"since=2026-03-01T08:00:00Z " \
	"suspends=2 rollbacks=1 retry=2026-03-01T08:01:00Z " \
	"flags=coreless,letgo " \
	"note=a%20b%5D%25]"

static void _replaced(const char *comment, const struct record *record,
		      const char *expected)
{
	char *replaced = record_replace(comment, record);

	CHECK_TEXT(replaced, expected);
	free(replaced);
}

static void _version_1(void)
{
	struct record record;
	const struct saved_state *saved = &record.saved;

	CHECK_NUMBER(record_parse("bb said hi " VERSION_1, &record),
		     RECORD_FOUND);
	CHECK_NUMBER(saved->phase, PHASE_WAITING);
	CHECK_NUMBER(record_tokens(&record, "license/abaqus@flex"), 10);
	CHECK_NUMBER(record_tokens(&record, "gres/license:ansys"), 2);
	CHECK_NUMBER(saved->other, 12);
	CHECK((saved->victim_count == 2) && (saved->victims[1] == 4));
	CHECK((saved->cause == CAUSE_SERVER) &&
	      (saved->why == CAUSE_PREEMPTED));
	CHECK_NUMBER(saved->since, SECONDS(1772352000));
	CHECK_NUMBER(saved->retry_at, SECONDS(1772352060));
	CHECK((saved->suspends == 2) && (saved->rollbacks == 1));
	CHECK_NUMBER(saved->flags, FLAG_CORELESS | FLAG_LET_GO);
	CHECK_TEXT(saved->note, "a b]%");

	_replaced(NULL, &record, VERSION_1);
	_replaced("Slurm's [own] text", &record,
		  "Slurm's [own] text " VERSION_1);
	_replaced("a [releasable/1 torn", &record, "a " VERSION_1);
	_replaced("a " VERSION_1 " b", NULL, "a b");
	_replaced(VERSION_1, NULL, NULL);
}

static void _later_fields_are_skipped(void)
{
	struct record record;

	CHECK_NUMBER(record_parse("[releasable/1 RELEASED tokens=license/a=1 "
				  "new=1 flags=new,held cause=cores]",
				  &record),
		     RECORD_FOUND);
	CHECK_NUMBER(record.saved.flags, FLAG_HELD);
	CHECK_NUMBER(record.saved.why, CAUSE_CORES);
}

static void _process_and_nodes(void)
{
	const char *text = "[releasable/1 ENDED tokens=license/a=1 "
			   "process=KILL_SENT nodes=n2,n5]";
	struct record record;

	CHECK_NUMBER(record_parse(text, &record), RECORD_FOUND);
	CHECK(record.has_process &&
	      (record.saved.process == PROCESS_KILL_SENT));
	CHECK_TEXT(record.nodes[1], "n5");
	record_add_node(&record, "n2");
	_replaced(NULL, &record, text);

	record_parse("[releasable/1 RELEASED tokens=license/a=1 process=NEW]",
		     &record);
	CHECK_NUMBER(record.saved.process, PROCESS_UNKNOWN);
}

static void _damage(void)
{
	static const char *const damaged[] = {
		"[releasable/1 RELEASED tokens=license/a=1",
		"[releasable/2 RELEASED tokens=license/a=1]",
		"[releasable/1 ASLEEP tokens=license/a=1]",
		"[releasable/1 RELEASED]",
		"[releasable/1 RELEASED tokens=a=1]",
		"[releasable/1 RELEASED tokens=license/a=-1]",
		"[releasable/1 RELEASED tokens=license/a=1,license/a=1]",
		"[releasable/1 RELEASED tokens=license/a=1 for=4294967296]",
		"[releasable/1 RELEASED tokens=license/a=1 since=noon]",
		"[releasable/1 RELEASED tokens=license/a=1 note=%0]",
		"[releasable/]",
	};
	struct record record;

	for (size_t i = 0; i < LENGTH(damaged); i++) {
		if (record_parse(damaged[i], &record) != RECORD_DAMAGED)
			FAIL("not refused: %s", damaged[i]);
		CHECK_NUMBER(record.token_count, 0);
	}
	CHECK_NUMBER(record_parse(NULL, &record), RECORD_ABSENT);
	CHECK_NUMBER(record_parse("other text", &record), RECORD_ABSENT);
}

static void _pending(void)
{
	const char *comment =
		"[releasable/1 PENDING tokens=license/a=1 cause=no-victims]";

	CHECK(record_is_pending(comment, CAUSE_NO_VICTIMS));
	CHECK(record_is_pending(comment, CAUSE_NONE));
	CHECK(!record_is_pending(comment, CAUSE_NODE));
	CHECK(!record_is_pending(VERSION_1, CAUSE_NONE));
}

static void _json(const char *string, const char *expected)
{
	struct text text = { 0 };

	text_add_json(&text, string);
	CHECK_TEXT(text.chars, expected);
	free(text.chars);
}

int main(void)
{
	_version_1();
	_later_fields_are_skipped();
	_process_and_nodes();
	_damage();
	_pending();
	_json(NULL, "null");
	_json("a\"\\\n\t\x7f", "\"a\\\"\\\\\\n\\u0009\\u007f\"");
	_json("\xc3\xa9\xf0\x9f\x98\x80", "\"\xc3\xa9\xf0\x9f\x98\x80\"");
	_json("\xe9 \xc0\x80\xed\xa0",
	      "\"\\ufffd \\ufffd\\ufffd\\ufffd\\ufffd\"");
	return failed_checks > 0;
}
