/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/allocs.h"

#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

extern void allocs_add(struct alloc_list *list, struct token_alloc alloc)
{
	for (size_t i = 0; i < list->count; i++) {
		if (pool_equals(list->allocs[i].pool, alloc.pool)) {
			list->allocs[i].count += alloc.count;
			return;
		}
	}
	APPEND(list->allocs, list->count, alloc);
}

extern struct alloc_list allocs_of_job(job_record_t *job)
{
	struct alloc_list list = { 0 };

	license_pools_held(job, &list);
	gres_pools_held(job, &list);
	return list;
}

extern void allocs_read_counts(struct token_alloc *allocs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (allocs[i].pool.resource->is_gres)
			gres_pools_read(&allocs[i]);
		else
			license_pools_read(&allocs[i]);
	}
}

extern void allocs_move(const struct holder *holder, job_record_t *job,
			bool charge)
{
	license_pools_move(holder, job, charge);
	gres_pools_move(holder, charge);
}

extern void allocs_replace(struct holder *holder, job_record_t *job)
{
	struct alloc_list list = allocs_of_job(job);

	for (size_t i = 0; i < list.count; i++)
		for (size_t j = 0; j < holder->alloc_count; j++)
			if (pool_equals(list.allocs[i].pool,
					holder->allocs[j].pool))
				list.allocs[i].kept = holder->allocs[j].kept;
	free(holder->allocs);
	holder->allocs = list.allocs;
	holder->alloc_count = list.count;
}

extern void allocs_follow_licenses(struct holder *holder, job_record_t *job)
{
	if (license_pools_match(holder, job))
		return;

	/* scontrol update has charged the job for its new licenses. */
	allocs_replace(holder, job);
	if (!holder->charged)
		license_pools_move(holder, job, false);
	if (holder->has_record)
		ledger_do(&ledger, EFFECT_SAVE, holder);
}
