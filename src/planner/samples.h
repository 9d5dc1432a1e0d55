/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Durations, of which a report wants the mean and the percentiles. */
#ifndef RELEASABLE_PLANNER_SAMPLES_H
#define RELEASABLE_PLANNER_SAMPLES_H

#include "common/util.h"

struct samples {
	msec_t *values;
	size_t count;
};

extern void samples_add(struct samples *samples, msec_t value);

/* As a member of a JSON object, in seconds, with a comma after it. */
extern void samples_print(const char *name, struct samples *samples);

#endif
