/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Picks a job's nodes, much as cons_tres does without a topology. */
#ifndef RELEASABLE_PLANNER_PLACEMENT_H
#define RELEASABLE_PLANNER_PLACEMENT_H

#include "planner/nodes.h"

struct placement {
	struct part *parts; /* they last until the next placement */
	size_t count; /* 0 if the job does not fit */
	uint32_t tier; /* to which the cores are open */
};

extern void placement_set_up(void);

/* On the `open` cores, clear of reservations from `start` on. */
extern struct placement placement_find(const struct job *job,
				       const struct open_cores *open,
				       msec_t start);

/* On idle cores if it can, and else on those of the lowest tiers that will do.
 */
extern struct placement placement_find_now(const struct job *job);

/* Whether the job could run if it had the cluster to itself. */
extern bool placement_is_possible(const struct job *job);

#endif
