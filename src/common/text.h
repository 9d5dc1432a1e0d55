/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A growing string, and the JSON that the event log is made of. */
#ifndef RELEASABLE_TEXT_H
#define RELEASABLE_TEXT_H

#include "common/util.h"

#define PRINTF_LIKE(index) __attribute__((format(printf, index, index + 1)))

struct text {
	char *chars; /* NULL while empty; free() it */
	size_t length;
	size_t capacity;
};

extern void text_append(struct text *text, const char *chars, size_t length);
extern void text_add(struct text *text, const char *format, ...) PRINTF_LIKE(2);

/* Any bytes become valid JSON in UTF-8; NULL becomes null. */
extern void text_add_json(struct text *text, const char *string);

/* Any bytes become one word: blanks and the like are percent-encoded. */
extern void text_add_word(struct text *text, const char *bytes, size_t length);

/* Undoes that in place, and returns the length. */
extern size_t text_decode_word(char *word);

/* Reads digits only. Fails on anything else, and above `limit`. */
extern bool text_to_number(const char *chars, size_t length, int64_t limit,
			   int64_t *number);

#endif
