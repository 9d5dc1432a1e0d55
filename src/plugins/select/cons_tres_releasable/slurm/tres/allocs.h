/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's releasable tokens, read from Slurm and moved in Slurm's counts. */
#ifndef RELEASABLE_ALLOCS_H
#define RELEASABLE_ALLOCS_H

#include "slurm/plugin_state.h"

struct alloc_list {
	struct token_alloc *allocs; /* free() it */
	size_t count;
};

/* Adds to the pool's share if the list has one. */
extern void allocs_add(struct alloc_list *list, struct token_alloc alloc);

/* What a job that has been allocated holds. */
extern struct alloc_list allocs_of_job(job_record_t *job);

/* Brings `total` and `free` up to date. */
extern void allocs_read_counts(struct token_alloc *allocs, size_t count);

/* Charges the job for all that it does not keep, or frees that. */
extern void allocs_move(const struct holder *holder, job_record_t *job,
			bool charge);

/* Reads the holder's shares again, if Slurm has changed them behind our back.
 */
extern void allocs_follow_licenses(struct holder *holder, job_record_t *job);
extern void allocs_replace(struct holder *holder, job_record_t *job);

#endif
