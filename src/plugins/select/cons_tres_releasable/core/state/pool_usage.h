/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Token arithmetic. Two sums must stay within a pool: what Slurm has charged,
 * and what processes can use right now. They differ while tokens move, since a
 * held job is charged but idle, and a draining job is running but not charged.
 *
 * The sums follow each holder's changes, so a pass is linear in the holders.
 */
#ifndef RELEASABLE_POOL_USAGE_H
#define RELEASABLE_POOL_USAGE_H

#include "core/state/holder.h"
#include "core/state/server_view.h"

enum use {
	USE_LIVE, /* of processes that can run, or may be able to */
	USE_IN_TRANSIT, /* of those, the ones that Slurm has not charged */
	USE_OVERDUE, /* of those, the ones that are no longer waited for */
	USE_SILENT, /* in transit because of a silent node */
	USE_HELD, /* charged to jobs that have no processes yet */
	USE_COMPLETING, /* charged, and about to come back */
	USE_KILLED, /* on their way from a requeued or cancelled victim */
	USE_LENT, /* what suspended jobs had, and will want back */
	USE_CHARGED,
	USE_COUNT
};

struct pool_usage {
	struct pool pool;
	struct pool_usage *next; /* in its bucket */
	int64_t total;
	int64_t free; /* by Slurm's count; negative if the pool has shrunk */
	int64_t outside; /* what is taken off `free` for that */
	int64_t sums[USE_COUNT];
	const struct server_view *view; /* only for a pool at a server */
	int64_t claimed_ahead; /* by the victims that resume first */
	int64_t owed_ahead; /* to those of them that cannot resume yet */
	bool excess_is_excused; /* an operator, not we, put it over its size */
	bool is_broken; /* it breaks an invariant */
	bool is_only_observed; /* it holds no launch back */
};

struct pool_table {
	struct pool_usage **all;
	size_t count;
	struct pool_usage **buckets;
	size_t bucket_count;
};

/* All zero for a pool in which nobody has had tokens. */
extern const struct pool_usage *usage_find(const struct pool_table *table,
					   struct pool pool);

/* Notes Slurm's counts of a pool. The result lasts as long as the table. */
extern struct pool_usage *usage_set_counts(struct pool_table *table,
					   const struct tokens *counts);

/* The same for a pool at a server, whose counts come from its view. */
extern struct pool_usage *usage_follow_server(struct pool_table *table,
					      const struct server_view *view);

extern void usage_free_table(struct pool_table *table);

/* Moves the holder's tokens to the sums that they now belong in, or in none. */
extern void usage_count(struct holder *holder, msec_t now);
extern void usage_uncount(struct holder *holder);

/* A sum of the alloc's pool, without the alloc itself. */
static inline int64_t usage_of_others(const struct token_alloc *alloc,
				      enum use use)
{
	return alloc->usage->sums[use] -
	       ((alloc->uses & BIT(use)) ? alloc->count : 0);
}

/* Tokens that Slurm shows as free, though nobody may use them yet. */
static inline int64_t usage_unavailable(const struct pool_usage *usage)
{
	return max64(0, usage->sums[USE_IN_TRANSIT] - usage->sums[USE_HELD]);
}

/* Tokens that are in transit or completing, and are expected soon. */
static inline int64_t usage_returning(const struct pool_usage *usage)
{
	return usage->sums[USE_COMPLETING] + usage_unavailable(usage) -
	       max64(0, usage->sums[USE_OVERDUE] - usage->sums[USE_HELD]);
}

/* Whether the holder's processes could run beside all others that can. */
extern bool usage_has_room_for(const struct holder *holder);

/* Whether the license servers too have room for a job that has yet to launch.
 */
extern bool usage_has_room_at_servers(const struct holder *holder);

/* Whether it lacks that room only until tokens in transit have arrived. */
extern bool usage_awaits_transit(const struct holder *holder);

/* Whether a silent node keeps tokens that the holder needs from anyone. */
extern bool usage_awaits_silent_node(const struct holder *holder);

#endif
