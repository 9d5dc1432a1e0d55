/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Token arithmetic. Two sums must stay within a pool: what Slurm has charged,
 * and what processes can use right now. They differ while tokens move, since a
 * held job is charged but idle, and a draining job is running but not charged.
 */
#ifndef RELEASABLE_POOL_USAGE_H
#define RELEASABLE_POOL_USAGE_H

#include "core/state/ledger.h"

struct pool_usage {
	int64_t in_transit; /* not charged, but processes may still use them */
	int64_t held; /* charged to jobs that have no processes yet */
	int64_t returning; /* in transit or completing, and expected soon */
	int64_t lent; /* what suspended jobs will want back */
	bool kill_under_way; /* a requeued or cancelled victim is completing */
};

/* Leaves `except`, which may be NULL, out of the sums. */
extern struct pool_usage usage_of(struct ledger *ledger, struct pool pool,
				  const struct holder *except);

/* Tokens that Slurm shows as free, though nobody may use them yet. */
static inline int64_t usage_unavailable(struct pool_usage usage)
{
	return max64(0, usage.in_transit - usage.held);
}

/* Whether the job that it was suspended for still has its tokens. */
extern bool usage_is_borrowed(const struct ledger *ledger,
			      const struct holder *victim);

/* Whether a suspended job has first claim on its tokens. */
extern bool usage_is_claimed_by(const struct ledger *ledger,
				const struct holder *victim);

/* Negative if `a` resumes before `b`. */
extern int usage_resume_order(const struct holder *a, const struct holder *b);

/* Whether a victim can be charged again, after those ahead of it. */
extern bool usage_can_return(struct ledger *ledger,
			     const struct holder *victim);

/* Whether a charged job's processes may start. */
extern bool usage_can_launch(struct ledger *ledger,
			     const struct holder *holder);

/* Whether a draining job could run without any other being over the pool. */
extern bool usage_is_untouched(struct ledger *ledger,
			       const struct holder *victim);

/* Moves the holder's tokens in Slurm's counts, and in our copies of them. */
extern void usage_charge(struct ledger *ledger, struct holder *holder,
			 bool charged);

#endif
