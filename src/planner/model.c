/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/model.h"

struct model model = { .now = TIME_ZERO,
		       .schedule_at = NEVER,
		       .pass_at = NEVER };

extern void model_set_timer(const struct job *job, enum timer timer,
			    msec_t moment)
{
	uint64_t tie = ((uint64_t) job->id * TIMER_COUNT) + timer;

	heap_push(&model.timers,
		  (struct heap_item){ .key = moment, .tie = tie });
}
