/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/record.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define OPENING "[releasable/"
#define TIME_FORMAT "%Y-%m-%dT%H:%M:%SZ"
#define MAX_RECORD 8192

static const char *const flag_names[] = {
	"unlaunched", "coreless", "letgo",   "held", "lent",	    "cleanup",
	"unsure",     "stopped",  "matched", "swap", "needsmemory",
};

static int _index_of(const char *word, const char *const *names, int count)
{
	for (int i = 0; i < count; i++)
		if (names[i] && !strcmp(word, names[i]))
			return i;
	return -1;
}

static bool _parse_u32(const char *value, uint32_t *number)
{
	int64_t wide;

	if (!text_to_number(value, strlen(value), UINT32_MAX, &wide))
		return false;
	*number = wide;
	return true;
}

/* A cause from a later release reads as none. */
static bool _parse_cause(const char *value, enum cause *cause)
{
	*cause = max64(_index_of(value, cause_names, CAUSE_COUNT), CAUSE_NONE);
	return true;
}

/* Whatever a later release meant, the processes may be able to run. */
static bool _parse_process(const char *value, struct record *record)
{
	int state = _index_of(value, process_names, PROCESS_COUNT);

	record->saved.process = (state < 0) ? PROCESS_UNKNOWN : state;
	record->has_process = true;
	return true;
}

/* Whatever a later release meant, the memory did not leave. */
static bool _parse_swap(const char *value, enum swap *swap)
{
	int index = _index_of(value, swap_names, SWAP_COUNT);

	*swap = (index < 0) ? SWAP_FAILED : index;
	return true;
}

static bool _parse_nodes(char *list, struct record *record)
{
	while (list)
		record_add_node(record, strsep(&list, ","));
	return true;
}

static bool _parse_time(const char *value, msec_t *moment)
{
	struct tm fields = { 0 };
	const char *end = strptime(value, TIME_FORMAT, &fields);

	*moment = SECONDS(timegm(&fields));
	return end && !*end && (*moment >= 0) && (fields.tm_year <= 8099);
}

static bool _parse_tokens(char *list, struct record *record)
{
	while (list) {
		char *count = strsep(&list, ","), *tres = strsep(&count, "=");
		int64_t number;

		if (!count ||
		    (strncmp(tres, LICENSE_PREFIX, strlen(LICENSE_PREFIX)) &&
		     strncmp(tres, GRES_PREFIX, strlen(GRES_PREFIX))) ||
		    !text_to_number(count, strlen(count), INT64_MAX, &number) ||
		    record_tokens(record, tres) || !number ||
		    !record_add_tokens(record, tres, number))
			return false;
	}
	return true;
}

static bool _parse_victims(char *list, struct saved_state *saved)
{
	for (saved->victim_count = 0; list; saved->victim_count++)
		if ((saved->victim_count == RECORD_MAX_VICTIMS) ||
		    !_parse_u32(strsep(&list, ","),
				&saved->victims[saved->victim_count]))
			return false;
	return true;
}

static bool _parse_flags(char *list, unsigned *flags)
{
	while (list) {
		int bit = _index_of(strsep(&list, ","), flag_names,
				    LENGTH(flag_names));

		if (bit >= 0)
			*flags |= 1u << bit;
	}
	return true;
}

static bool _parse_note(const char *value, char *note)
{
	size_t length = 0;

	for (; *value; value++) {
		unsigned byte = (unsigned char) *value;

		if (byte == '%') {
			if (!isxdigit((unsigned char) value[1]) ||
			    !isxdigit((unsigned char) value[2]) ||
			    (sscanf(value + 1, "%2x", &byte) != 1) || !byte)
				return false;
			value += 2;
		}
		if (length == RECORD_MAX_NOTE)
			return false;
		note[length++] = byte;
	}
	note[length] = '\0';
	return true;
}

static bool _parse_field(char *value, struct record *record)
{
	struct saved_state *saved = &record->saved;
	const char *key = strsep(&value, "=");

	if (!value)
		return false;
	if (!strcmp(key, "tokens"))
		return _parse_tokens(value, record);
	if (!strcmp(key, "for"))
		return _parse_u32(value, &saved->other);
	if (!strcmp(key, "from"))
		return _parse_victims(value, saved);
	if (!strcmp(key, "cause"))
		return _parse_cause(value, &saved->cause);
	if (!strcmp(key, "why"))
		return _parse_cause(value, &saved->why);
	if (!strcmp(key, "since"))
		return _parse_time(value, &saved->since);
	if (!strcmp(key, "suspends"))
		return _parse_u32(value, &saved->suspends);
	if (!strcmp(key, "rollbacks"))
		return _parse_u32(value, &saved->rollbacks);
	if (!strcmp(key, "retry"))
		return _parse_time(value, &saved->retry_at);
	if (!strcmp(key, "spared"))
		return _parse_time(value, &saved->spared_until);
	if (!strcmp(key, "owed"))
		return _parse_time(value, &saved->owed_since);
	if (!strcmp(key, "flags"))
		return _parse_flags(value, &saved->flags);
	if (!strcmp(key, "swap"))
		return _parse_swap(value, &saved->swap);
	if (!strcmp(key, "swapped"))
		return _parse_u32(value, &saved->swapped);
	if (!strcmp(key, "process"))
		return _parse_process(value, record);
	if (!strcmp(key, "nodes"))
		return _parse_nodes(value, record);
	if (!strcmp(key, "note"))
		return _parse_note(value, saved->note);
	return true; /* a field from a later release */
}

static bool _is_suspend_cause(enum cause cause)
{
	return (cause >= CAUSE_PREEMPTED) && (cause <= CAUSE_SLICE);
}

static bool _parse_body(char *rest, struct record *record)
{
	uint32_t version;
	int phase;

	if (!_parse_u32(strsep(&rest, " "), &version) ||
	    (version != RECORD_VERSION) || !rest ||
	    ((phase = _index_of(strsep(&rest, " "), phase_names, PHASE_COUNT)) <
	     0))
		return false;
	record->saved.phase = phase;
	while (rest)
		if (!_parse_field(strsep(&rest, " "), record))
			return false;
	if (!record->saved.why && _is_suspend_cause(record->saved.cause))
		record->saved.why = record->saved.cause;
	return record->token_count > 0;
}

extern enum record_result record_parse(const char *comment,
				       struct record *record)
{
	const char *start = comment ? strstr(comment, OPENING) : NULL;
	char body[MAX_RECORD];
	size_t length;

	memset(record, 0, sizeof(*record));
	if (!start)
		return RECORD_ABSENT;

	start += strlen(OPENING);
	length = strcspn(start, "[]");
	if ((start[length] != ']') || (length >= sizeof(body)))
		return RECORD_DAMAGED;
	memcpy(body, start, length);
	body[length] = '\0';
	if (_parse_body(body, record))
		return RECORD_FOUND;
	memset(record, 0, sizeof(*record));
	return RECORD_DAMAGED;
}

static void _add_time(struct text *text, const char *key, msec_t moment)
{
	time_t seconds = moment / 1000;
	struct tm fields;
	char stamp[64];

	if (moment && gmtime_r(&seconds, &fields) &&
	    strftime(stamp, sizeof(stamp), TIME_FORMAT, &fields))
		text_add(text, " %s=%s", key, stamp);
}

static void _add_number(struct text *text, const char *key, uint32_t number)
{
	if (number)
		text_add(text, " %s=%" PRIu32, key, number);
}

static void _add_record(struct text *text, const struct record *record)
{
	const struct saved_state *saved = &record->saved;
	const char *separator = " flags=";

	text_add(text, OPENING "%d %s", RECORD_VERSION,
		 phase_names[saved->phase]);
	for (size_t i = 0; i < record->token_count; i++)
		text_add(text, "%s%s=%" PRId64,
			 i ? "," : " tokens=", record->tokens[i].tres,
			 record->tokens[i].count);
	_add_number(text, "for", saved->other);
	for (size_t i = 0; i < saved->victim_count; i++)
		text_add(text, "%s%" PRIu32,
			 i ? "," : " from=", saved->victims[i]);
	if (saved->cause)
		text_add(text, " cause=%s", cause_names[saved->cause]);
	if (saved->why && (saved->why != saved->cause))
		text_add(text, " why=%s", cause_names[saved->why]);
	_add_time(text, "since", saved->since);
	_add_number(text, "suspends", saved->suspends);
	_add_number(text, "rollbacks", saved->rollbacks);
	_add_time(text, "retry", saved->retry_at);
	_add_time(text, "spared", saved->spared_until);
	_add_time(text, "owed", saved->owed_since);
	for (size_t bit = 0; bit < LENGTH(flag_names); bit++) {
		if (saved->flags & (1u << bit)) {
			text_add(text, "%s%s", separator, flag_names[bit]);
			separator = ",";
		}
	}
	if (saved->swap)
		text_add(text, " swap=%s", swap_names[saved->swap]);
	_add_number(text, "swapped", saved->swapped);
	if (record->has_process)
		text_add(text, " process=%s", process_names[saved->process]);
	for (size_t i = 0; i < record->node_count; i++)
		text_add(text, "%s%s", i ? "," : " nodes=", record->nodes[i]);
	if (saved->note[0])
		text_add(text, " note=");
	for (const char *c = saved->note; *c; c++) {
		unsigned char byte = *c;
		bool plain = (byte < 0x80) &&
			     (isalnum(byte) || strchr("-_.,:/@+", byte));

		text_add(text, plain ? "%c" : "%%%02X", byte);
	}
	text_add(text, "]");
}

extern char *record_replace(const char *comment, const struct record *record)
{
	struct text text = { 0 };
	char *start;

	if (comment)
		text_append(&text, comment, strlen(comment));
	while (text.length && (start = strstr(text.chars, OPENING))) {
		char *end = start + 1 + strcspn(start + 1, "[]");

		if (*end == ']')
			end++;
		if ((start > text.chars) && (start[-1] == ' '))
			start--;
		text.length -= end - start;
		memmove(start, end, strlen(end) + 1);
	}

	if (record) {
		if (text.length)
			text_add(&text, " ");
		_add_record(&text, record);
	}
	if (text.length)
		return text.chars;
	free(text.chars);
	return NULL;
}

extern bool record_is_present(const char *comment)
{
	return comment && strstr(comment, OPENING);
}

extern bool record_is_pending(const char *comment, enum cause cause)
{
	static const char field[] = " cause=";
	const char *at = comment ? strstr(comment, OPENING "1 PENDING ") : NULL;

	if (!at || !cause)
		return at != NULL;
	return (at = strstr(at, field)) &&
	       !strncmp(at + strlen(field), cause_names[cause],
			strlen(cause_names[cause]));
}

extern bool record_add_tokens(struct record *record, const char *tres,
			      int64_t count)
{
	size_t i = 0;

	while ((i < record->token_count) &&
	       strcmp(record->tokens[i].tres, tres))
		i++;
	if ((i == RECORD_MAX_RESOURCES) || (strlen(tres) > RESOURCE_MAX_NAME))
		return false;
	if (i == record->token_count) {
		strcpy(record->tokens[record->token_count++].tres, tres);
		record->tokens[i].count = 0;
	}
	record->tokens[i].count += count;
	return true;
}

extern int64_t record_tokens(const struct record *record, const char *tres)
{
	for (size_t i = 0; i < record->token_count; i++)
		if (!strcmp(record->tokens[i].tres, tres))
			return record->tokens[i].count;
	return 0;
}

extern void record_add_node(struct record *record, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < record->node_count; i++)
		if (!strcmp(record->nodes[i], name))
			return;
	if ((record->node_count < RECORD_MAX_NODES) && length &&
	    (length <= RECORD_MAX_NODE_NAME) && !strpbrk(name, " ,[]"))
		strcpy(record->nodes[record->node_count++], name);
}

extern void record_shift_times(struct record *record, msec_t shift)
{
	msec_t *times[] = { &record->saved.since, &record->saved.retry_at,
			    &record->saved.spared_until,
			    &record->saved.owed_since };

	for (size_t i = 0; i < LENGTH(times); i++)
		if (*times[i])
			*times[i] = max64(1, *times[i] + shift);
}
