/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the programs that scripts/benchmark runs. Times are in milliseconds. */
#ifndef RELEASABLE_STOPWATCH_H
#define RELEASABLE_STOPWATCH_H

#include <stdlib.h>
#include <time.h>

static inline double stopwatch_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (1e3 * now.tv_sec) + (now.tv_nsec / 1e6);
}

static inline int stopwatch_compare(const void *a, const void *b)
{
	return (*(const double *) a > *(const double *) b) -
	       (*(const double *) a < *(const double *) b);
}

static inline double stopwatch_median(double *times, size_t count)
{
	qsort(times, count, sizeof(*times), stopwatch_compare);
	return times[count / 2];
}

#endif
