/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "shares.h"

#include "gres_pools.h"
#include "license_pools.h"

extern void shares_add(struct share_list *list, struct share share)
{
	for (size_t i = 0; i < list->count; i++) {
		if (pool_equals(list->shares[i].pool, share.pool)) {
			list->shares[i].count += share.count;
			return;
		}
	}
	APPEND(list->shares, list->count, share);
}

extern struct share_list shares_of_job(job_record_t *job)
{
	struct share_list list = { 0 };

	license_pools_held(job, &list);
	gres_pools_held(job, &list);
	return list;
}

extern void shares_read_counts(struct share *shares, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (shares[i].pool.resource->is_gres)
			gres_pools_read(&shares[i]);
		else
			license_pools_read(&shares[i]);
	}
}

extern void shares_move(const struct holder *holder, job_record_t *job,
			bool charge)
{
	license_pools_move(holder, job, charge);
	gres_pools_move(holder, charge);
}

extern void shares_replace(struct holder *holder, job_record_t *job)
{
	struct share_list list = shares_of_job(job);

	for (size_t i = 0; i < list.count; i++)
		for (size_t j = 0; j < holder->share_count; j++)
			if (pool_equals(list.shares[i].pool,
					holder->shares[j].pool))
				list.shares[i].kept = holder->shares[j].kept;
	free(holder->shares);
	holder->shares = list.shares;
	holder->share_count = list.count;
}

extern void shares_follow_licenses(struct holder *holder, job_record_t *job)
{
	if (license_pools_match(holder, job))
		return;

	/* scontrol update has charged the job for its new licenses. */
	shares_replace(holder, job);
	if (!holder->charged)
		license_pools_move(holder, job, false);
	if (holder->has_record)
		ledger_do(&ledger, EFFECT_SAVE, holder);
}
