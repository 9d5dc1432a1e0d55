/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's releasable tokens, read from Slurm and moved in Slurm's counts. */
#ifndef RELEASABLE_ALLOCS_H
#define RELEASABLE_ALLOCS_H

#include "slurm/plugin_state.h"

/* What a job that has been allocated holds, with the pools' counts. */
extern struct token_list allocs_of_job(job_record_t *job);

/* Brings `total` and `free` up to date. */
extern void allocs_read_counts(struct token_list *list);

/* Tells core/ the counts of the holder's pools and limits. */
extern void allocs_read_pools(struct holder *holder, job_record_t *job);

/* Charges the job for all that it does not keep, or frees that. */
extern void allocs_move(const struct holder *holder, job_record_t *job,
			bool charge);

/* Call around the stock code that takes a node from the job. */
extern void allocs_before_resize(struct holder *holder, job_record_t *job);
extern void allocs_after_resize(struct holder *holder, job_record_t *job);

/* Call before the stock code frees an ended job. */
extern void allocs_before_end(struct holder *holder, job_record_t *job);

/* Call before Slurm or core/ looks at the counts, but not as a job starts. */
extern void allocs_freshen(void);

/* Keeps released licenses in the TRES that sacct shows. */
extern void allocs_mend_tres(void);

/* Sets the licenses' counts right after Slurm has charged every job anew. */
extern void allocs_recount_licenses(void);

/* Reads the holder's tokens again, if its licenses differ. */
extern void allocs_follow_licenses(struct holder *holder, job_record_t *job);

#endif
