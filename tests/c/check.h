/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Assertions that go on after a failure, and seeded random numbers. */
#ifndef RELEASABLE_CHECK_H
#define RELEASABLE_CHECK_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"

extern int failed_checks;

#define FAIL(...) \
	(failed_checks++, fprintf(stderr, "%s:%d: ", __FILE__, __LINE__), \
	 fprintf(stderr, __VA_ARGS__), fputc('\n', stderr))

#define CHECK(condition) ((void) ((condition) || FAIL("%s", #condition)))

#define CHECK_NUMBER(actual, expected) \
	do { \
		int64_t seen_ = (actual), wanted_ = (expected); \
		if (seen_ != wanted_) \
			FAIL("%s is %" PRId64 ", not %" PRId64, #actual, \
			     seen_, wanted_); \
	} while (0)

#define CHECK_TEXT(actual, expected) \
	((void) (text_is((actual), (expected)) || \
		 FAIL("%s is \"%s\", not \"%s\"", #actual, shown(actual), \
		      shown(expected))))

#define CHECK_CONTAINS(actual, part) \
	((void) (strstr(shown(actual), (part)) || \
		 FAIL("\"%s\" lacks \"%s\"", shown(actual), (part))))

extern bool text_is(const char *actual, const char *expected);
extern const char *shown(const char *text);

extern void random_seed(uint64_t seed);
extern int random_below(int limit);
extern int random_between(int low, int high);

static inline bool one_in(int count)
{
	return !random_below(count);
}

#endif
