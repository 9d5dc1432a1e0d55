/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's releasable tokens, read from Slurm and moved in Slurm's counts. */
#ifndef RELEASABLE_SHARES_H
#define RELEASABLE_SHARES_H

#include "controller.h"

struct share_list {
	struct share *shares; /* free() it */
	size_t count;
};

/* Adds to the pool's share if the list has one. */
extern void shares_add(struct share_list *list, struct share share);

/* What a job that has been allocated holds. */
extern struct share_list shares_of_job(job_record_t *job);

/* Brings `total` and `free` up to date. */
extern void shares_read_counts(struct share *shares, size_t count);

/* Charges the job for all that it does not keep, or frees that. */
extern void shares_move(const struct holder *holder, job_record_t *job,
			bool charge);

/* Reads the holder's shares again, if Slurm has changed them behind our back.
 */
extern void shares_follow_licenses(struct holder *holder, job_record_t *job);
extern void shares_replace(struct holder *holder, job_record_t *job);

#endif
