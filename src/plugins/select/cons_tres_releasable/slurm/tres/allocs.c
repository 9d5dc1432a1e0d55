/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/allocs.h"

#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

static void _read_counts(struct tokens *tokens)
{
	if (tokens->pool.resource->is_gres)
		gres_pools_read(tokens);
	else
		license_pools_read(tokens);
}

extern void allocs_read_counts(struct token_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		_read_counts(&list->items[i]);
}

extern struct token_list allocs_of_job(job_record_t *job)
{
	struct token_list list = { 0 };

	license_pools_held(job, &list);
	gres_pools_held(job, &list);
	allocs_read_counts(&list);
	return list;
}

extern void allocs_read_pools(struct holder *holder, const job_record_t *job)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		struct tokens counts = { .pool = holder->allocs[i].pool };

		_read_counts(&counts);
		usage_set_counts(&ledger.pools, &counts);
		if (holder_is_lent(holder) && !counts.pool.resource->is_gres)
			holder_set_reserved(
				holder, i,
				license_pools_reserved(counts.pool, job));
	}
}

extern void allocs_move(const struct holder *holder, job_record_t *job,
			bool charge)
{
	license_pools_move(holder, job, charge);
	gres_pools_move(holder, charge);
}

extern void allocs_recount_licenses(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		job_record_t *job = find_job_record(holder->job_id);

		if (job && !holder->charged && !holder->settled)
			license_pools_mark(holder, job, false);
	}
	license_pools_recount();
}

extern void allocs_replace(struct holder *holder, job_record_t *job)
{
	struct token_list list = allocs_of_job(job);

	ledger_set_tokens(&ledger, holder, &list);
	free(list.items);
}

extern void allocs_follow_licenses(struct holder *holder, job_record_t *job)
{
	if (license_pools_match(holder, job))
		return;

	/* scontrol update has charged the job for its new licenses. */
	allocs_replace(holder, job);
	if (!holder->charged)
		license_pools_move(holder, job, false);
}
