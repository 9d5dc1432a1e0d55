/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/kept_checkouts.h"

#include "slurm/tres/license_pools.h"

static int64_t _noted(const struct token_alloc *alloc, const job_record_t *job)
{
	char *opening, *note;
	int64_t count = 0;

	if (!job->admin_comment || !IS_JOB_SUSPENDED(job) || alloc->kept ||
	    alloc->pool.resource->is_gres || !cluster_license_list)
		return 0;
	opening = xstrdup_printf("[releasable-kept/1 %s ran=%ld tokens=",
				 resource_name(alloc->pool.resource),
				 (long) job->pre_sus_time);
	if ((note = xstrstr(job->admin_comment, opening)))
		count = strtoll(note + strlen(opening), NULL, 10);
	xfree(opening);
	return max64(0, min64(count, alloc->count));
}

static int _cap_by_deficit(void *item, void *argument)
{
	const licenses_t *license = item;
	struct tokens *kept = argument;

	if (license_pools_resource(license) != kept->pool.resource)
		return 0;
	kept->count = min64(kept->count, license->last_deficit);
	return 1;
}

static int _add_to_deficit(void *item, void *argument)
{
	licenses_t *license = item;
	const struct tokens *change = argument;
	int64_t most = max64(license->last_deficit,
			     (int64_t) license->last_consumed - license->used);

	if (license_pools_resource(license) != change->pool.resource)
		return 0;
	license->last_deficit =
		max64(0, min64(license->last_deficit + change->count, most));
	return 1;
}

extern int64_t kept_checkouts_count(const struct token_alloc *alloc,
				    const job_record_t *job)
{
	struct tokens kept = { .pool = alloc->pool,
			       .count = _noted(alloc, job) };

	if (kept.count)
		list_find_first(cluster_license_list, _cap_by_deficit, &kept);
	return kept.count;
}

extern void kept_checkouts_move(const struct holder *holder,
				const job_record_t *job, bool charge)
{
	for (size_t i = 0; i < holder->slurm_count; i++) {
		int64_t count = _noted(&holder->allocs[i], job);
		struct tokens change = { .pool = holder->allocs[i].pool,
					 .count = charge ? -count : count };

		if (count)
			list_find_first(cluster_license_list, _add_to_deficit,
					&change);
	}
}
