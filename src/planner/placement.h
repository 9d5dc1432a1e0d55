/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Picks a job's nodes, much as cons_tres does without a topology. */
#ifndef RELEASABLE_PLANNER_PLACEMENT_H
#define RELEASABLE_PLANNER_PLACEMENT_H

#include "planner/model.h"

struct placement {
	struct part *parts; /* they last until the next placement */
	size_t count; /* 0 if the job does not fit */
	uint32_t tier; /* to which the cores are open */
};

extern void placement_set_up(void);

/* The cores of all partitions that are open to `tier`, and not reserved. */
extern int64_t placement_clear_cores(uint32_t tier, msec_t start,
				     msec_t length);

/* On cores that are open to `tier`, clear of reservations from `start` on. */
extern struct placement placement_find(const struct job *job, uint32_t tier,
				       msec_t start);

/* On idle cores if it can, and else on those of the lowest tiers that will do.
 */
extern struct placement placement_find_now(const struct job *job);

/* Whether the job could run if it had the cluster to itself. */
extern bool placement_is_possible(const struct job *job);

static inline bool placement_is_clear(const struct node *node, msec_t start,
				      msec_t length)
{
	return (start + length <= node->reserved_from) |
	       (start >= node->reserved_until);
}

#endif
