/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's licenses as pools.
 *
 * A released job's own entry for a license is set to zero. Whatever Slurm then
 * returns for the job, at its end or in a will-run test, is nothing. Slurm
 * saves only the job's request as text, so the zero never outlives the process.
 */
#ifndef RELEASABLE_LICENSE_POOLS_H
#define RELEASABLE_LICENSE_POOLS_H

#include "slurm/plugin_state.h"

/* The resource that a license of a job or of the cluster is, or NULL. */
extern const struct resource *license_pools_resource(const licenses_t *license);

/* Lists the releasable licenses, with their counts and a `count` of zero. */
extern void license_pools_all(struct token_list *list);

extern void license_pools_held(job_record_t *job, struct token_list *list);

/* What a pending job asks for; `free` leaves out others' reservations. */
extern struct tokens license_pools_want(job_record_t *job, licenses_t *license,
					const struct resource *resource);

/* Whether the job asks for one license of several. */
extern bool license_pools_is_choice(job_record_t *job);

extern void license_pools_read(struct tokens *alloc);

/* The tokens that are idle in reservations other than the job's. */
extern int64_t license_pools_reserved(struct pool pool,
				      const job_record_t *job);

extern void license_pools_move(const struct holder *holder, job_record_t *job,
			       bool charge);

/* Sets the job's own entries, and leaves the cluster's counts alone. */
extern void license_pools_mark(const struct holder *holder, job_record_t *job,
			       bool charged);

/*
 * Slurm makes each job's TRES anew from those entries when slurmdbd first
 * answers, or has a new TRES. This puts a released job's licenses back in them.
 */
extern void license_pools_mend_tres(const struct holder *holder,
				    job_record_t *job);

extern bool license_pools_match(const struct holder *holder, job_record_t *job);

/* Sets each releasable license's count to the sum over the jobs. */
extern void license_pools_recount(void);

#endif
