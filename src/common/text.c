/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void _reserve(struct text *text, size_t more)
{
	if (text->length + more < text->capacity)
		return;
	text->capacity = 2 * (text->length + more) + 64;
	if (!(text->chars = realloc(text->chars, text->capacity)))
		abort();
}

extern void text_append(struct text *text, const char *chars, size_t length)
{
	_reserve(text, length);
	memcpy(text->chars + text->length, chars, length);
	text->length += length;
	text->chars[text->length] = '\0';
}

extern void text_add(struct text *text, const char *format, ...)
{
	va_list arguments;
	int length;

	va_start(arguments, format);
	length = vsnprintf(NULL, 0, format, arguments);
	va_end(arguments);
	if (length < 0)
		return;

	_reserve(text, length);
	va_start(arguments, format);
	vsnprintf(text->chars + text->length, length + 1, format, arguments);
	va_end(arguments);
	text->length += length;
}

/* The length of the UTF-8 sequence at `bytes`, or 0 if it is not valid. */
static size_t _sequence_length(const unsigned char *bytes)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = (*bytes >= 0xf0) ? 4 : (*bytes >= 0xe0) ? 3 : 2;
	uint32_t point = *bytes & (0xff >> (length + 1));

	if (*bytes < 0x80)
		return 1;
	if ((*bytes < 0xc0) || (*bytes > 0xf4))
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		point = (point << 6) | (bytes[i] & 0x3f);
	}
	if ((point < smallest[length]) || (point > 0x10ffff) ||
	    ((point >= 0xd800) && (point <= 0xdfff)))
		return 0;
	return length;
}

extern void text_add_json(struct text *text, const char *string)
{
	if (!string) {
		text_add(text, "null");
		return;
	}

	text_append(text, "\"", 1);
	while (*string) {
		unsigned char first = *string;
		size_t length =
			_sequence_length((const unsigned char *) string);

		if (!length)
			text_add(text, "\\ufffd");
		else if ((first == '"') || (first == '\\'))
			text_add(text, "\\%c", first);
		else if (first == '\n')
			text_add(text, "\\n");
		else if ((first < ' ') || (first == 0x7f))
			text_add(text, "\\u%04x", first);
		else
			text_append(text, string, length);
		string += length ? length : 1;
	}
	text_append(text, "\"", 1);
}

extern void text_add_word(struct text *text, const char *bytes, size_t length)
{
	for (; length--; bytes++) {
		unsigned char byte = *bytes;

		if ((byte <= ' ') || (byte == '%') || (byte >= 0x7f))
			text_add(text, "%%%02X", byte);
		else
			text_append(text, bytes, 1);
	}
}

extern size_t text_decode_word(char *word)
{
	size_t length = 0;

	for (const char *next = word; *next; next++) {
		char byte = *next;

		if ((byte == '%') && isxdigit((unsigned char) next[1]) &&
		    isxdigit((unsigned char) next[2])) {
			byte = strtol((char[]){ next[1], next[2], '\0' }, NULL,
				      16);
			next += 2;
		}
		word[length++] = byte;
	}
	word[length] = '\0';
	return length;
}

extern bool text_to_number(const char *chars, size_t length, int64_t limit,
			   int64_t *number)
{
	int64_t value = 0;

	for (size_t i = 0; i < length; i++) {
		int digit = chars[i] - '0';

		if ((digit < 0) || (digit > 9) ||
		    (value > (limit - digit) / 10))
			return false;
		value = (value * 10) + digit;
	}
	*number = value;
	return length > 0;
}
