/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Time and memory, as every part of core/ uses them. */
#ifndef RELEASABLE_UTIL_H
#define RELEASABLE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Milliseconds: a duration, or a moment since the epoch. */
typedef int64_t msec_t;

#define SECONDS(count) (1000 * (msec_t) (count))
#define NEVER INT64_MAX

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(number) (1u << (number))

/*
 * A precondition. As with Slurm's xassert(), only test builds stop for one: in
 * a controller, core/state/invariants.c is what catches our mistakes.
 */
#ifdef RELEASABLE_ASSERTIONS
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void) sizeof(!(condition)))
#endif

static inline int64_t min64(int64_t a, int64_t b)
{
	return (a < b) ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
	return (a > b) ? a : b;
}

/* `first`, doubled `times` times, and at most `limit`. */
extern msec_t backoff(msec_t first, uint32_t times, msec_t limit);

/* These abort when memory runs out, as Slurm's own allocator does. */
extern void *mem_zeroed(size_t count, size_t size);
extern char *mem_copy_string(const char *string);

/* Makes room for element `count` of an array that only this function grows. */
extern void *mem_grow(void *array, size_t count, size_t size);

#define APPEND(array, count, ...) \
	do { \
		(array) = mem_grow((array), (count), sizeof(*(array))); \
		(array)[(count)] = (__VA_ARGS__); \
		(count)++; \
	} while (0)

#endif
