/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Splits text in slurm.conf's syntax into Key=Value pairs. */
#ifndef RELEASABLE_CONF_SYNTAX_H
#define RELEASABLE_CONF_SYNTAX_H

#include "common/text.h"

#define CONF_MAX_VALUE 32768

struct conf_error {
	int line; /* 0: the file as a whole */
	char cause[256];
};

struct conf_reader {
	const char *next;
	const char *end;
	int line;
	bool line_is_open; /* a pair has been read from this logical line */
};

struct conf_pair {
	char key[64];
	char value[CONF_MAX_VALUE + 1];
	int line;
	bool starts_line;
};

enum conf_result { CONF_PAIR, CONF_END, CONF_ERROR };

extern void conf_open(struct conf_reader *reader, const char *text,
		      size_t length);

/* After CONF_ERROR too, `pair` has its `line` and `starts_line`. */
extern enum conf_result conf_next(struct conf_reader *reader,
				  struct conf_pair *pair,
				  struct conf_error *error);

/* Fills `error` and returns false. */
extern bool conf_fail(struct conf_error *error, int line, const char *format,
		      ...) PRINTF_LIKE(3);

/* "FILE:LINE: CAUSE"; free() it. */
extern char *conf_describe(const char *file, const struct conf_error *error);

/* The name that `word` is a likely misspelling of, or NULL. */
extern const char *conf_nearest(const char *word, const char *const *names,
				size_t count);

#endif
