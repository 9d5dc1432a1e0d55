/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Jobs' memory on their nodes, in MB.
 *
 * Slurm's counts never change when memory is lent. They have every job in full,
 * and so exceed the node while a job runs on a frozen one's memory. That keeps
 * all others off it, and leaves a restart nothing to rebuild.
 */
#ifndef RELEASABLE_MEMORY_H
#define RELEASABLE_MEMORY_H

#include "common/enums.h"
#include "common/util.h"

/* What Slurm says of a node. */
struct node_memory {
	int64_t size; /* for jobs */
	int64_t free; /* negative while memory is lent */
	int64_t completing; /* Slurm has freed it, but the job is still there */
	int64_t spare; /* MemSpecLimit */
};

struct memory_alloc {
	int32_t node;
	int64_t mb;
	enum swap swap; /* by the node's report, as is the next */
	int64_t resident;
};

struct memory_list {
	struct memory_alloc *items; /* by node; free() it */
	size_t count;
};

extern struct memory_alloc *memory_find(const struct memory_list *list,
					int32_t node);

/* Takes `allocs` over, and keeps the reports of the nodes that are left. */
extern void memory_set(struct memory_list *list, struct memory_list allocs);

/* What never leaves: the page tables, and slurmstepd. */
static inline int64_t memory_usual_residue(const struct memory_alloc *alloc)
{
	return min64(alloc->mb, 16 + (alloc->mb / 100));
}

static inline bool memory_has_failed(const struct memory_alloc *alloc)
{
	return alloc->swap >= FIRST_SWAP_FAILURE;
}

/* What it has left on the node, or will have if all goes well. */
extern int64_t memory_residue(const struct memory_alloc *alloc);

#endif
