/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/conf_syntax.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define END_OF_TEXT (-1)
#define LONGEST_COMPARED 64

static bool _is_blank(int c)
{
	return (c == ' ') || (c == '\t') || (c == '\r');
}

/* Where the line goes on, if `at` is a backslash that continues it. */
static const char *_continuation(const char *at, const char *end)
{
	if ((at == end) || (*at++ != '\\'))
		return NULL;
	if ((at < end) && (*at == '#'))
		return NULL; /* an escaped '#' */
	while ((at < end) && _is_blank(*at))
		at++;
	if ((at < end) && (*at == '#'))
		while ((at < end) && (*at != '\n'))
			at++;
	if (at == end)
		return end;
	return (*at == '\n') ? (at + 1) : NULL;
}

/* The next character, with continuations and comments left out. */
static int _peek(struct conf_reader *reader)
{
	const char *after;

	while ((after = _continuation(reader->next, reader->end))) {
		reader->next = after;
		reader->line++;
	}
	if ((reader->next < reader->end) && (*reader->next == '#'))
		while ((reader->next < reader->end) && (*reader->next != '\n'))
			reader->next++;
	if (reader->next == reader->end)
		return END_OF_TEXT;
	return (unsigned char) *reader->next;
}

static char _take(struct conf_reader *reader)
{
	if ((*reader->next == '\\') && (reader->next + 1 < reader->end) &&
	    (reader->next[1] == '#'))
		reader->next++;
	return *reader->next++;
}

static void _skip_blanks(struct conf_reader *reader)
{
	while (_is_blank(_peek(reader)))
		reader->next++;
}

/* Reads up to the end of the line or one of `stops`. */
static bool _read_until(struct conf_reader *reader, const char *stops,
			char *word, size_t size, struct conf_error *error)
{
	size_t length = 0;
	int c;

	while (((c = _peek(reader)) != END_OF_TEXT) && (c != '\n')) {
		if ((c < ' ') && !_is_blank(c))
			return conf_fail(error, reader->line,
					 "control character 0x%02x; save the "
					 "file as plain UTF-8 text",
					 c);
		if (strchr(stops, c))
			break;
		if (length + 1 == size)
			return conf_fail(
				error, reader->line,
				"\"%.20s...\" is longer than %zu bytes", word,
				size - 1);
		word[length++] = _take(reader);
	}
	word[length] = '\0';
	return true;
}

/* After "Key= ", is the next word the value, or the next pair? */
static bool _next_word_is_pair(struct conf_reader reader)
{
	while (isalpha(_peek(&reader)))
		reader.next++;
	_skip_blanks(&reader);
	return _peek(&reader) == '=';
}

static bool _read_value(struct conf_reader *reader, struct conf_pair *pair,
			struct conf_error *error)
{
	pair->value[0] = '\0';
	if (_is_blank(_peek(reader))) {
		_skip_blanks(reader);
		if (_next_word_is_pair(*reader))
			return true;
	}
	if (_peek(reader) != '"')
		return _read_until(reader, " \t\r", pair->value,
				   sizeof(pair->value), error);

	reader->next++;
	if (!_read_until(reader, "\"", pair->value, sizeof(pair->value), error))
		return false;
	if (_peek(reader) != '"')
		return conf_fail(error, reader->line,
				 "the value of %s has no closing quote",
				 pair->key);
	reader->next++;
	return true;
}

static bool _read_pair(struct conf_reader *reader, struct conf_pair *pair,
		       struct conf_error *error)
{
	if (!_read_until(reader, "= \t\r", pair->key, sizeof(pair->key), error))
		return false;
	_skip_blanks(reader);
	if ((_peek(reader) != '=') || !pair->key[0])
		return conf_fail(error, pair->line,
				 "expected Key=Value at \"%s\"; put a value "
				 "with spaces in double quotes",
				 pair->key[0] ? pair->key : "=");
	reader->next++;
	return _read_value(reader, pair, error);
}

extern void conf_open(struct conf_reader *reader, const char *text,
		      size_t length)
{
	static const char bom[] = "\xef\xbb\xbf";

	*reader = (struct conf_reader){
		.next = text,
		.end = text + length,
		.line = 1,
	};
	if ((length >= strlen(bom)) && !memcmp(text, bom, strlen(bom)))
		reader->next += strlen(bom);
}

extern enum conf_result conf_next(struct conf_reader *reader,
				  struct conf_pair *pair,
				  struct conf_error *error)
{
	for (_skip_blanks(reader); _peek(reader) == '\n';
	     _skip_blanks(reader)) {
		reader->next++;
		reader->line++;
		reader->line_is_open = false;
	}
	if (_peek(reader) == END_OF_TEXT)
		return CONF_END;

	pair->line = reader->line;
	pair->starts_line = !reader->line_is_open;
	reader->line_is_open = true;
	return _read_pair(reader, pair, error) ? CONF_PAIR : CONF_ERROR;
}

extern bool conf_fail(struct conf_error *error, int line, const char *format,
		      ...)
{
	va_list arguments;

	error->line = line;
	va_start(arguments, format);
	vsnprintf(error->cause, sizeof(error->cause), format, arguments);
	va_end(arguments);
	return false;
}

static int64_t _edit_distance(const char *a, const char *b)
{
	size_t length = min64(strlen(b), LONGEST_COMPARED);
	int64_t row[LONGEST_COMPARED + 1];

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		int64_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			int64_t swap =
				diagonal + (tolower((unsigned char) *a) !=
					    tolower((unsigned char) b[j - 1]));

			diagonal = row[j];
			row[j] = min64(swap, min64(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
}

extern const char *conf_nearest(const char *word, const char *const *names,
				size_t count)
{
	int64_t best = (strlen(word) / 3) + 2;
	const char *nearest = NULL;

	for (size_t i = 0; i < count; i++) {
		int64_t distance = _edit_distance(word, names[i]);

		if (distance < best) {
			best = distance;
			nearest = names[i];
		}
	}
	return nearest;
}
