/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/conf_syntax.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define END_OF_TEXT (-1)
#define LONGEST_COMPARED 64
#define NO_BREAK_SPACE "\xc2\xa0"

/*
 * The character at `*at`, which moves past it. CRLF and CR are read as '\n',
 * and a no-break space, which comes with text from a web page, as a space.
 */
static int _decode(const char **at, const char *end)
{
	bool has_two = (end - *at) >= 2;
	int c;

	if (*at == end)
		return END_OF_TEXT;
	if (has_two && !memcmp(*at, NO_BREAK_SPACE, 2)) {
		*at += 2;
		return ' ';
	}
	if (has_two && !memcmp(*at, "\r\n", 2))
		(*at)++;
	c = (unsigned char) *(*at)++;
	return (c == '\r') ? '\n' : c;
}

static int _char_at(const char *at, const char *end)
{
	return _decode(&at, end);
}

static bool _is_blank(int c)
{
	return (c == ' ') || (c == '\t');
}

static bool _ends_line(int c)
{
	return (c == '\n') || (c == END_OF_TEXT);
}

static const char *_skip_comment(const char *at, const char *end)
{
	if (_char_at(at, end) == '#')
		while (!_ends_line(_char_at(at, end)))
			at++;
	return at;
}

/* Where the line goes on, if `at` is a backslash that continues it. */
static const char *_continuation(const char *at, const char *end)
{
	if (_decode(&at, end) != '\\')
		return NULL;
	if (_char_at(at, end) == '#')
		return NULL; /* an escaped '#' */
	while (_is_blank(_char_at(at, end)))
		_decode(&at, end);
	at = _skip_comment(at, end);
	return _ends_line(_decode(&at, end)) ? at : NULL;
}

/* The next character, with continuations and comments left out. */
static int _peek(struct conf_reader *reader)
{
	const char *after;

	while ((after = _continuation(reader->next, reader->end))) {
		reader->next = after;
		reader->line++;
	}
	reader->next = _skip_comment(reader->next, reader->end);
	return _char_at(reader->next, reader->end);
}

static char _take(struct conf_reader *reader)
{
	if ((*reader->next == '\\') && (reader->next + 1 < reader->end) &&
	    (reader->next[1] == '#'))
		reader->next++;
	return _decode(&reader->next, reader->end);
}

static void _skip_blanks(struct conf_reader *reader)
{
	while (_is_blank(_peek(reader)))
		_take(reader);
}

/* Reads up to the end of the line or one of `stops`. */
static bool _read_until(struct conf_reader *reader, const char *stops,
			char *word, size_t size, int line,
			struct conf_error *error)
{
	size_t length = 0;
	int c;

	while (!_ends_line(c = _peek(reader))) {
		bool is_control = (c < ' ') && !_is_blank(c);
		bool in_path = length && (word[0] == '/');

		/* A pasted quote, dash or space can look right. */
		if (is_control || ((c > 0x7f) && !in_path))
			return conf_fail(error, line,
					 "byte 0x%02x is %s; retype the line, "
					 "or save the file as plain UTF-8 text",
					 c,
					 is_control ? "a control character" :
						      "not ASCII");
		if (strchr(stops, c))
			break;
		if (length + 1 == size)
			return conf_fail(
				error, line,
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
		return _read_until(reader, " \t", pair->value,
				   sizeof(pair->value), pair->line, error);

	reader->next++;
	if (!_read_until(reader, "\"", pair->value, sizeof(pair->value),
			 pair->line, error))
		return false;
	if (_peek(reader) != '"')
		return conf_fail(error, pair->line,
				 "the value of %s has no closing quote",
				 pair->key);
	reader->next++;
	return true;
}

static bool _read_pair(struct conf_reader *reader, struct conf_pair *pair,
		       struct conf_error *error)
{
	if (!_read_until(reader, "= \t", pair->key, sizeof(pair->key),
			 pair->line, error))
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
		_take(reader);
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

extern char *conf_describe(const char *file, const struct conf_error *error)
{
	struct text text = { 0 };

	text_add(&text, "%s", file);
	if (error->line)
		text_add(&text, ":%d", error->line);
	text_add(&text, ": %s", error->cause);
	return text.chars;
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
