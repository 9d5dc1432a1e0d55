/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The mean tokens in use in each step of time, by TRES and by series. */
#ifndef RELEASABLE_PLANNER_USE_CHART_H
#define RELEASABLE_PLANNER_USE_CHART_H

#include "planner/model.h"

extern void use_chart_set_up(void);

/* The job has worked for this span, which counts from the first submit. */
extern void use_chart_add(const struct job *job, msec_t from, msec_t until);

/* As members of a JSON object, with a comma after them. */
extern void use_chart_print(msec_t length);

#endif
