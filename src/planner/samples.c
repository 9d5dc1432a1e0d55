/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/samples.h"

#include <stdio.h>
#include <stdlib.h>

extern void samples_add(struct samples *samples, msec_t value)
{
	APPEND(samples->values, samples->count, value);
}

static int _compare(const void *a, const void *b)
{
	msec_t x = *(const msec_t *) a, y = *(const msec_t *) b;

	return (x > y) - (x < y);
}

extern void samples_print(const char *name, struct samples *samples)
{
	const msec_t *values = samples->values;
	size_t count = samples->count;
	double sum = 0;

	printf("\"%s\":{\"count\":%zu", name, count);
	if (count) {
		qsort(samples->values, count, sizeof(*values), _compare);
		for (size_t i = 0; i < count; i++)
			sum += values[i];
		/* By nearest rank, as in a replay's report. */
		printf(",\"mean\":%.3f,\"median\":%.3f,\"p95\":%.3f",
		       sum / count / 1e3,
		       (values[(count - 1) / 2] + values[count / 2]) / 2e3,
		       values[(((count * 95) + 99) / 100) - 1] / 1e3);
	}
	printf("},");
}
