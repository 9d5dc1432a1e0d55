/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/step_report.h"

#include <string.h>

/* Linux has no process id above 2^22. A word is this, a tag and a value. */
#define MARK (1u << 30)
#define VALUE_BITS 24
#define MAX_VALUE ((1u << VALUE_BITS) - 1)
#define CHARS_IN_VALUE 3

/* Only ever add to these. */
enum tag {
	TAG_VERSION,
	TAG_FLAGS,
	TAG_FAILED_HOOK, /* the tags below describe it */
	TAG_SERIAL,
	TAG_STATUS,
	TAG_DURATION,
	TAG_TRES,
	TAG_PROBLEM,
	TAG_SWAP,
	TAG_RESIDENT,
};

_Static_assert(HOOK_PRE_SUSPEND == 0 && HOOK_POST_RESUME == 1,
	       "a report has these numbers");
_Static_assert(sizeof(struct step_report) / 2 < STEP_REPORT_MAX_WORDS,
	       "the largest report must fit");

static uint32_t _word(enum tag tag, uint32_t value)
{
	return MARK | (tag << VALUE_BITS) | (value & MAX_VALUE);
}

static uint32_t *_encode_text(uint32_t *next, enum tag tag, const char *text)
{
	while (*text) {
		uint32_t value = 0;

		for (int i = 0; (i < CHARS_IN_VALUE) && *text; i++)
			value |= (uint32_t) (unsigned char) *text++ << (8 * i);
		*next++ = _word(tag, value);
	}
	return next;
}

extern size_t step_report_encode(const struct step_report *report,
				 uint32_t words[STEP_REPORT_MAX_WORDS])
{
	uint32_t *next = words;

	ASSERT(report->failure_count <= STEP_REPORT_MAX_FAILURES);
	if (!report->flags && !report->failure_count && !report->swap)
		return 0;
	*next++ = _word(TAG_VERSION, STEP_REPORT_VERSION);
	*next++ = _word(TAG_FLAGS, report->flags);
	if (report->swap) {
		*next++ = _word(TAG_SWAP, report->swap);
		*next++ =
			_word(TAG_RESIDENT, min64(report->resident, MAX_VALUE));
	}
	for (size_t i = 0; i < report->failure_count; i++) {
		const struct node_hook_failure *failure = &report->failures[i];

		*next++ = _word(TAG_FAILED_HOOK, failure->hook);
		*next++ = _word(TAG_SERIAL, failure->serial);
		*next++ = _word(TAG_STATUS, failure->status);
		*next++ = _word(TAG_DURATION,
				min64(failure->duration, MAX_VALUE));
		next = _encode_text(next, TAG_TRES, failure->tres);
		next = _encode_text(next, TAG_PROBLEM, failure->problem);
	}
	return next - words;
}

/* The text goes into a log, where it must not start a line. */
static void _decode_text(char *text, size_t size, uint32_t value)
{
	size_t length = strlen(text);

	for (; value && (length + 1 < size); value >>= 8)
		text[length++] = ((value & 0xff) < ' ') ? '?' : (value & 0xff);
}

static void _decode_detail(struct node_hook_failure *failure, enum tag tag,
			   uint32_t value)
{
	if (tag == TAG_SERIAL)
		failure->serial = value;
	else if (tag == TAG_STATUS)
		failure->status = value;
	else if (tag == TAG_DURATION)
		failure->duration = value;
	else if (tag == TAG_TRES)
		_decode_text(failure->tres, sizeof(failure->tres), value);
	else if (tag == TAG_PROBLEM)
		_decode_text(failure->problem, sizeof(failure->problem), value);
}

/* NULL for one that this version does not know, or has no room for. */
static struct node_hook_failure *_add_failure(struct step_report *report,
					      uint32_t hook)
{
	if ((hook > HOOK_POST_RESUME) ||
	    (report->failure_count == STEP_REPORT_MAX_FAILURES))
		return NULL;
	report->failures[report->failure_count].hook = hook;
	return &report->failures[report->failure_count++];
}

extern size_t step_report_decode(const uint32_t *words, size_t count,
				 struct step_report *report, bool *is_readable)
{
	struct node_hook_failure *failure = NULL;
	size_t pids = 0;

	memset(report, 0, sizeof(*report));
	while ((pids < count) && (words[pids] < MARK))
		pids++;
	*is_readable = (pids == count) ||
		       (words[pids] == _word(TAG_VERSION, STEP_REPORT_VERSION));

	for (size_t i = pids; *is_readable && (i < count); i++) {
		enum tag tag = (words[i] ^ MARK) >> VALUE_BITS;
		uint32_t value = words[i] & MAX_VALUE;

		if (tag == TAG_FLAGS)
			report->flags = value;
		else if (tag == TAG_SWAP)
			report->swap =
				(value < SWAP_COUNT) ? value : SWAP_FAILED;
		else if (tag == TAG_RESIDENT)
			report->resident = value;
		else if (tag == TAG_FAILED_HOOK)
			failure = _add_failure(report, value);
		else if (failure)
			_decode_detail(failure, tag, value);
	}
	return pids;
}
