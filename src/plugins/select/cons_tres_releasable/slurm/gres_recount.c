/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "gres_recount.h"

#include "gres_pools.h"

static struct share_list overdrawn;

/* Each GRES pool that active jobs have shares in, with the sum of those. */
static struct share_list _allocated_pools(void)
{
	struct share_list pools = { 0 };

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];

		for (size_t j = 0; j < holder->share_count; j++)
			if ((holder->story.phase != PHASE_ENDED) &&
			    holder->shares[j].pool.resource->is_gres)
				shares_add(&pools, holder->shares[j]);
	}
	return pools;
}

static int64_t _charged_in(struct pool pool)
{
	int64_t sum = 0;

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];

		for (size_t j = 0; j < holder->share_count; j++)
			if ((holder->story.phase != PHASE_ENDED) &&
			    (holder->charged || holder->shares[j].kept) &&
			    pool_equals(holder->shares[j].pool, pool))
				sum += holder->shares[j].count;
	}
	return sum;
}

/* Takes `pools` over, and remembers those that are overdrawn. */
static void _recount(struct share_list pools)
{
	overdrawn = (struct share_list){ 0 };
	for (size_t i = 0; i < pools.count; i++) {
		int64_t charged = _charged_in(pools.shares[i].pool);
		struct gres_counter counter;
		gres_node_state_t *gres;

		if (!gres_pools_find(pools.shares[i].pool, &counter))
			continue;
		if (charged > (int64_t) *counter.available)
			shares_add(&overdrawn, pools.shares[i]);
		*counter.allocated = least(charged, *counter.available);

		gres = counter.node;
		if (gres->type_cnt)
			gres->gres_cnt_alloc = 0;
		for (int type = 0; type < gres->type_cnt; type++)
			gres->gres_cnt_alloc += gres->type_cnt_alloc[type];
		xfree(gres->gres_used);
	}
	free(pools.shares);
}

static void _widen(const struct share_list *excess, int sign)
{
	struct gres_counter counter;

	for (size_t i = 0; i < excess->count; i++)
		if (gres_pools_find(excess->shares[i].pool, &counter))
			counter.node->gres_cnt_avail +=
				sign * excess->shares[i].count;
}

extern int gres_recount_around(int (*rebuild)(void))
{
	struct share_list pools = _allocated_pools();
	int rc;

	shares_read_counts(pools.shares, pools.count);
	for (size_t i = 0; i < pools.count; i++)
		pools.shares[i].count =
			most(0, pools.shares[i].count - pools.shares[i].total);

	_widen(&pools, 1);
	rc = rebuild();
	_widen(&pools, -1);
	free(overdrawn.shares);
	_recount(pools);
	return rc;
}

extern void gres_recount_overdrawn(void)
{
	if (ledger_is_ready && overdrawn.count)
		_recount(overdrawn);
}
