/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"
#include "common/step_report.h"

#define LARGEST_PID 4194304

/* Two process ids, and a PreSuspend for license/a that exited with 3. */
static const uint32_t version_1[] = {
	17,	    LARGEST_PID, 0x40000001, 0x41000001, 0x42000000, 0x43000009,
	0x44000003, 0x450005dc,	 0x4663696c, 0x46736e65, 0x46612f65,
};

static struct step_report report;
static uint32_t words[STEP_REPORT_MAX_WORDS];
static bool is_readable;

static size_t _decode(const uint32_t *list, size_t count)
{
	return step_report_decode(list, count, &report, &is_readable);
}

static void _version_1(void)
{
	CHECK_NUMBER(_decode(version_1, LENGTH(version_1)), 2);
	CHECK(is_readable && (report.flags == NODE_PRE_SUSPEND_FAILED));
	CHECK_NUMBER(report.failure_count, 1);
	CHECK_NUMBER(report.failures[0].hook, HOOK_PRE_SUSPEND);
	CHECK_NUMBER(report.failures[0].status, 3);
	CHECK_NUMBER(report.failures[0].duration, 1500);
	CHECK_TEXT(report.failures[0].tres, "license/a");
	CHECK_NUMBER(step_report_encode(&report, words), LENGTH(version_1) - 2);
	CHECK(!memcmp(words, version_1 + 2, sizeof(version_1) - 8));
}

static void _a_wrapper_with_nothing_to_say_is_an_earlier_one(void)
{
	CHECK_NUMBER(_decode(version_1, 2), 2);
	CHECK(is_readable && !report.flags && !report.failure_count);
	CHECK_NUMBER(step_report_encode(&report, words), 0);
	CHECK_NUMBER(_decode(NULL, 0), 0);
}

static void _a_later_wrapper(void)
{
	static const uint32_t more_tags[] = { 17,	  0x40000001,
					      0x7f123456, 0x41000001,
					      0x42000009, 0x44000003 };
	static const uint32_t version_2[] = { 17, 0x40000002, 0x41000001 };

	CHECK_NUMBER(_decode(more_tags, LENGTH(more_tags)), 1);
	CHECK(is_readable && report.flags && !report.failure_count);
	CHECK_NUMBER(_decode(version_2, LENGTH(version_2)), 1);
	CHECK(!is_readable && !report.flags);
}

static void _memory(void)
{
	/* One process id, and a job that is out but for 3 MB. */
	static const uint32_t done[] = { 17, 0x40000001, 0x41000000, 0x48000002,
					 0x49000003 };
	static const uint32_t unknown[] = { 17, 0x40000001, 0x480000ff };
	struct step_report huge = { .swap = SWAP_UNDER_WAY,
				    .resident = 1 << 24 };

	CHECK_NUMBER(_decode(done, LENGTH(done)), 1);
	CHECK_NUMBER(report.swap, SWAP_DONE);
	CHECK_NUMBER(report.resident, 3);
	CHECK_NUMBER(step_report_encode(&report, words), LENGTH(done) - 1);
	CHECK(!memcmp(words, done + 1, sizeof(done) - 4));

	_decode(unknown, LENGTH(unknown));
	CHECK_NUMBER(report.swap, SWAP_FAILED);
	_decode(version_1, LENGTH(version_1));
	CHECK_NUMBER(report.swap, SWAP_NOT_ASKED);

	/* Too much for a word must not wrap around to little. */
	_decode(words, step_report_encode(&huge, words));
	CHECK_NUMBER(report.resident, (1 << 24) - 1);
}

/* kill() takes 0 and a negative number for whole groups of processes. */
static void _no_word_can_name_a_process(void)
{
	struct step_report largest = { .flags = ~0u,
				       .failure_count =
					       STEP_REPORT_MAX_FAILURES };
	size_t count;

	for (int i = 0; i < STEP_REPORT_MAX_FAILURES; i++) {
		struct node_hook_failure *failure = &largest.failures[i];

		*failure = (struct node_hook_failure){
			HOOK_POST_RESUME, ~0u, -1, NEVER, "", ""
		};
		memset(failure->tres, 0xff, RESOURCE_MAX_NAME);
		memset(failure->problem, '\n', STEP_REPORT_MAX_PROBLEM);
	}
	count = step_report_encode(&largest, words);
	for (size_t i = 0; i < count; i++)
		CHECK((int32_t) words[i] > LARGEST_PID);

	CHECK_NUMBER(_decode(words, count), 0);
	CHECK_NUMBER(report.failure_count, STEP_REPORT_MAX_FAILURES);
	CHECK_TEXT(report.failures[3].tres, largest.failures[3].tres);
	CHECK_NUMBER(strspn(report.failures[3].problem, "?"),
		     STEP_REPORT_MAX_PROBLEM);
}

static void _any_words_stay_within_bounds(void)
{
	random_seed(1);
	for (int round = 0; round < 200; round++) {
		words[0] = version_1[2];
		for (size_t i = 1; i < LENGTH(words); i++)
			words[i] = one_in(300) ?
					   0x42000000 :
					   ((random_between(0x43, 0x48) << 24) |
					    random_below(1 << 24));
		_decode(words, LENGTH(words));
		CHECK(report.failure_count <= STEP_REPORT_MAX_FAILURES);
		CHECK(strlen(report.failures[0].tres) <= RESOURCE_MAX_NAME);
	}
}

int main(void)
{
	_version_1();
	_a_wrapper_with_nothing_to_say_is_an_earlier_one();
	_a_later_wrapper();
	_memory();
	_no_word_can_name_a_process();
	_any_words_stay_within_bounds();
	return failed_checks > 0;
}
