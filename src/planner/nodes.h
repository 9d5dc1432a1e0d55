/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who has which cores, memory and tokens. As in cons_tres, a job keeps its
 * cores while it is suspended, and only a job of a higher tier can have them as
 * well.
 */
#ifndef RELEASABLE_PLANNER_NODES_H
#define RELEASABLE_PLANNER_NODES_H

#include "planner/model.h"

/* The cores that a job of some tier could have; for tier 1, the idle ones. */
struct open_cores {
	int32_t *on_node;
	int64_t total;
};

extern void nodes_set_up(void);
extern const struct open_cores *nodes_open(uint32_t tier);

/* Gives the job its `parts`, from the cores that are open to `tier`. */
extern void nodes_allocate(struct job *job, uint32_t tier);
extern void nodes_release(struct job *job);

/* Moves the job's releasable tokens in the counts. */
extern void nodes_lend(struct job *job, bool has_lent);

/*
 * Changes the counts that a job of `tier` sees, to try what would fit without
 * `job`. Undo it, in reverse order, before anything is allocated.
 */
extern void nodes_imagine_gone(struct job *job, uint32_t tier, bool is_gone);

static inline int64_t nodes_memory_needed(const struct job *job, int32_t cpus)
{
	return job->input.memory_per_cpu ?
		       ((int64_t) job->input.memory_per_cpu * cpus) :
		       model.settings.memory_per_node;
}

#endif
