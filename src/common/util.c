/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/util.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 4

static void *_checked(void *memory)
{
	if (!memory)
		abort();
	return memory;
}

extern msec_t backoff(msec_t first, uint32_t times, msec_t limit)
{
	while (times-- && (first < limit))
		first *= 2;
	return min64(first, limit);
}

extern void *mem_zeroed(size_t count, size_t size)
{
	return _checked(calloc(count ? count : 1, size));
}

extern char *mem_copy_string(const char *string)
{
	return string ? _checked(strdup(string)) : NULL;
}

extern void *mem_grow(void *array, size_t count, size_t size)
{
	/* The capacity is implied: the next power of two. */
	bool full = (count >= FIRST_CAPACITY) && !(count & (count - 1));

	if (!array)
		return mem_zeroed(FIRST_CAPACITY, size);
	return full ? _checked(realloc(array, 2 * count * size)) : array;
}
