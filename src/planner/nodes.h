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
	int32_t *on_node; /* see nodes_padded() */
	int32_t total;
	uint32_t tier;
};

/* At -O2, gcc uses vector instructions only in a loop with no remainder. */
static inline size_t nodes_padded(void)
{
	return (model.node_count + 7) & ~(size_t) 7;
}

extern void nodes_set_up(void);
extern const struct open_cores *nodes_open(uint32_t tier);

/* Gives the job its `parts`, from the cores that are open to `tier`. */
extern void nodes_allocate(struct job *job, uint32_t tier);
extern void nodes_release(struct job *job);

/* Moves the job's releasable tokens in the counts. */
extern void nodes_lend(struct job *job, bool has_lent);

/*
 * Changes the idle counts, to try what would fit without `job`, which must
 * share no core. Undo it before anything is allocated.
 */
extern void nodes_imagine_gone(const struct job *job, bool is_gone);

struct gain_list {
	struct gain {
		int64_t *count;
		int64_t amount;
	} *items;
	size_t count;
	size_t room;
};

struct gains {
	struct {
		struct part *items;
		size_t count;
		size_t room;
	} cores;
	struct gain_list others;
};

/*
 * Adds the cores, memory and GRES that a job of `tier` gains by the end of
 * `job`, once those before it in `allocated` have ended.
 */
extern void nodes_list_gains(const struct job *job, uint32_t tier,
			     struct gains *gains);

static inline int64_t nodes_memory_needed(const struct job *job, int32_t cpus)
{
	return job->input.memory_per_cpu ?
		       ((int64_t) job->input.memory_per_cpu * cpus) :
		       model.settings.memory_per_node;
}

#endif
