/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"

int failed_checks;

static uint64_t state;

extern bool text_is(const char *actual, const char *expected)
{
	return (actual && expected) ? !strcmp(actual, expected) :
				      (actual == expected);
}

extern const char *shown(const char *text)
{
	return text ? text : "(null)";
}

extern void random_seed(uint64_t seed)
{
	state = seed;
}

/* SplitMix64, so that a seed means the same with every C library. */
extern int random_below(int limit)
{
	uint64_t bits = (state += 0x9e3779b97f4a7c15);

	bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
	return (bits ^ (bits >> 31)) % limit;
}

extern int random_between(int low, int high)
{
	return low + random_below(high - low + 1);
}
