/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/gres_recount.h"

#include "slurm/tres/allocs.h"
#include "slurm/tres/gres_pools.h"

static struct token_list overdrawn;

/* Each GRES pool that active jobs have tokens in, with the sum of those. */
static struct token_list _allocated_pools(void)
{
	struct token_list pools = { 0 };

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];

		for (size_t j = 0; j < holder->slurm_count; j++)
			if ((holder->saved.phase != PHASE_ENDED) &&
			    holder->allocs[j].pool.resource->is_gres)
				tokens_add(
					&pools,
					(struct tokens){
						.pool = holder->allocs[j].pool,
						.count = holder->allocs[j]
								 .count });
	}
	return pools;
}

static int64_t _charged_in(struct pool pool)
{
	int64_t sum = 0;

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];

		for (size_t j = 0; j < holder->alloc_count; j++)
			if ((holder->saved.phase != PHASE_ENDED) &&
			    (holder->charged || holder->allocs[j].kept) &&
			    pool_equals(holder->allocs[j].pool, pool))
				sum += holder->allocs[j].count;
	}
	return sum;
}

/* Takes `pools` over, and remembers those that are overdrawn. */
static void _recount(struct token_list pools)
{
	overdrawn = (struct token_list){ 0 };
	for (size_t i = 0; i < pools.count; i++) {
		int64_t charged = _charged_in(pools.items[i].pool);
		struct gres_counter counter;
		gres_node_state_t *gres;

		if (!gres_pools_find(pools.items[i].pool, &counter))
			continue;
		if (charged > (int64_t) *counter.available)
			tokens_add(&overdrawn, pools.items[i]);
		*counter.allocated = min64(charged, *counter.available);

		gres = counter.node;
		if (gres->type_cnt)
			gres->gres_cnt_alloc = 0;
		for (int type = 0; type < gres->type_cnt; type++)
			gres->gres_cnt_alloc += gres->type_cnt_alloc[type];
		xfree(gres->gres_used);
	}
	free(pools.items);
}

static void _widen(const struct token_list *excess, int sign)
{
	struct gres_counter counter;

	for (size_t i = 0; i < excess->count; i++)
		if (gres_pools_find(excess->items[i].pool, &counter))
			counter.node->gres_cnt_avail +=
				sign * excess->items[i].count;
}

extern int gres_recount_around(int (*rebuild)(void))
{
	struct token_list pools = _allocated_pools();
	int rc;

	allocs_read_counts(&pools);
	for (size_t i = 0; i < pools.count; i++)
		pools.items[i].count =
			max64(0, pools.items[i].count - pools.items[i].total);

	_widen(&pools, 1);
	rc = rebuild();
	_widen(&pools, -1);
	free(overdrawn.items);
	_recount(pools);
	return rc;
}

extern void gres_recount_overdrawn(void)
{
	if (ledger_is_ready && overdrawn.count)
		_recount(overdrawn);
}
