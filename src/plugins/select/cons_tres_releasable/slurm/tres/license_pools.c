/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/license_pools.h"

/*
 * Slurm's mutex for licenses is private, and slurmdbd's updates add and remove
 * entries without the job lock. So the cluster's entries are only ever touched
 * inside list callbacks, which hold the list's own lock.
 */

static int _read_counts(void *item, void *argument)
{
	const licenses_t *license = item;
	struct tokens *alloc = argument;

	if (xstrcmp(license->name, resource_name(alloc->pool.resource)))
		return 0;
	alloc->total = license->total;
	alloc->outside = license->last_deficit;
	alloc->free = alloc->total - license->used - alloc->outside;
	return 1;
}

static int _add_to_used(void *item, void *argument)
{
	licenses_t *license = item;
	const struct tokens *change = argument;

	if (xstrcmp(license->name, resource_name(change->pool.resource)))
		return 0;
	license->used = max64(0, license->used + change->count);
	return 1;
}

static struct pool _pool(const struct resource *resource)
{
	return (struct pool){ .resource = resource, .node = ANY_NODE };
}

extern const struct resource *license_pools_resource(const licenses_t *license)
{
	if (LICENSE_IS_HIERARCHICAL(license))
		return NULL;
	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		const struct resource *resource = ledger.config.resources[i];

		if (!resource->is_gres &&
		    !xstrcmp(license->name, resource_name(resource)))
			return resource;
	}
	return NULL;
}

extern bool license_pools_is_choice(job_record_t *job)
{
	licenses_t *first =
		job->license_list ? list_peek(job->license_list) : NULL;

	return first && LICENSE_IS_ALTERNATIVE(first) &&
	       (list_count(job->license_list) > 1);
}

extern void license_pools_all(struct token_list *list)
{
	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		struct tokens tokens = { .pool = _pool(
						 ledger.config.resources[i]) };

		if (tokens.pool.resource->is_gres)
			continue;
		license_pools_read(&tokens);
		APPEND(list->items, list->count, tokens);
	}
}

extern void license_pools_held(job_record_t *job, struct token_list *list)
{
	licenses_t *license;

	/* Slurm drops the other choices once it has granted one. */
	if (license_pools_is_choice(job))
		return;
	FOR_EACH(license, job->license_list) {
		struct tokens alloc = {
			.pool = _pool(license_pools_resource(license)),
			.count = license->total,
		};

		if (alloc.pool.resource && alloc.count)
			tokens_add(list, alloc);
	}
}

extern struct tokens license_pools_want(job_record_t *job, licenses_t *license,
					const struct resource *resource)
{
	struct tokens want = { .pool = _pool(resource),
			       .count = license->total };

	license_pools_read(&want);
	want.free -=
		job_test_lic_resv(job, LICENSE_KEY(license), time(NULL), true);
	return want;
}

extern void license_pools_read(struct tokens *alloc)
{
	alloc->total = alloc->free = alloc->outside = 0;
	if (cluster_license_list)
		list_find_first(cluster_license_list, _read_counts, alloc);
}

static int64_t _used_in(const slurmctld_resv_t *reservation, struct pool pool)
{
	int64_t used = 0;

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];
		const job_record_t *job = find_job_record(holder->job_id);

		if (job && (job->resv_ptr == reservation) && holder->charged &&
		    (holder->info.status != STATUS_GONE))
			used += holder_count(holder, pool);
	}
	return used;
}

extern int64_t license_pools_reserved(struct pool pool, const job_record_t *job)
{
	int64_t idle = 0;
	slurmctld_resv_t *reservation;
	time_t now = time(NULL);
	licenses_t *license;

	FOR_EACH(reservation, resv_list) {
		if ((reservation == job->resv_ptr) ||
		    (now < reservation->start_time) ||
		    (now >= reservation->end_time))
			continue;
		FOR_EACH(license, reservation->license_list)
			if (license_pools_resource(license) == pool.resource)
				idle += max64(
					0, license->total -
						   _used_in(reservation, pool));
	}
	return idle;
}

extern void license_pools_mark(const struct holder *holder, job_record_t *job,
			       bool charged)
{
	licenses_t *license;

	FOR_EACH(license, job->license_list) {
		int64_t count = holder_count(
			holder, _pool(license_pools_resource(license)));

		if (count && (!charged || !license->total))
			license->total = charged ? count : 0;
	}
}

extern void license_pools_move(const struct holder *holder, job_record_t *job,
			       bool charge)
{
	license_pools_mark(holder, job, charge);
	for (size_t i = 0; i < holder->slurm_count; i++) {
		struct tokens change = { .pool = holder->allocs[i].pool,
					 .count = holder->allocs[i].count };

		if (holder->allocs[i].kept || change.pool.resource->is_gres ||
		    !cluster_license_list)
			continue;
		change.count *= charge ? 1 : -1;
		list_find_first(cluster_license_list, _add_to_used, &change);
		last_license_update = time(NULL);
	}
}

extern void license_pools_mend_tres(const struct holder *holder,
				    job_record_t *job)
{
	assoc_mgr_lock_t locks = { .tres = READ_LOCK };

	if (!slurm_with_slurmdbd() || !job->tres_alloc_cnt ||
	    !job->tres_req_cnt)
		return;
	assoc_mgr_lock(&locks);
	for (size_t i = 0; i < holder->slurm_count; i++) {
		const struct token_alloc *alloc = &holder->allocs[i];
		slurmdb_tres_rec_t tres = {
			.type = "license",
			.name = (char *) resource_name(alloc->pool.resource),
		};
		int at;

		if (alloc->pool.resource->is_gres ||
		    (g_tres_count != (uint32_t) slurmctld_tres_cnt) ||
		    ((at = assoc_mgr_find_tres_pos(&tres, true)) < 0) ||
		    job->tres_alloc_cnt[at])
			continue;
		job->tres_alloc_cnt[at] = job->tres_req_cnt[at] = alloc->count;
		assoc_mgr_set_job_tres_alloc_str(job, true);
		set_job_tres_req_str(job, true);
		last_job_update = time(NULL);
	}
	assoc_mgr_unlock(&locks);
}

extern bool license_pools_match(const struct holder *holder, job_record_t *job)
{
	size_t expected = 0, found = 0;
	licenses_t *license;

	for (size_t i = 0; i < holder->slurm_count; i++)
		expected += !holder->allocs[i].pool.resource->is_gres;

	FOR_EACH(license, job->license_list) {
		const struct resource *resource =
			license_pools_resource(license);
		const struct token_alloc *alloc = NULL;

		for (size_t i = 0; i < holder->slurm_count; i++)
			if (holder->allocs[i].pool.resource == resource)
				alloc = &holder->allocs[i];
		if (!alloc) {
			if (resource && license->total)
				return false;
			continue;
		}
		if (license->total !=
		    ((holder->charged || alloc->kept) ? alloc->count : 0))
			return false;
		found++;
	}
	/* A license that has left slurm.conf takes the job's list along. */
	return (found == expected) || !holder->charged;
}

/* What the license server has that this cluster may not use. */
static int64_t _others_allowance(const licenses_t *license)
{
	slurmdb_res_rec_t *resource;
	int64_t allowance = 0;

	FOR_EACH(resource, assoc_mgr_res_list) {
		char *name = xstrdup_printf("%s@%s", resource->name,
					    resource->server);

		if (!xstrcmp(name, license->name))
			allowance = (int64_t) resource->count - license->total;
		xfree(name);
	}
	return max64(0, allowance);
}

static int _set_used(void *item, void *argument)
{
	licenses_t *license = item;
	const struct token_list *sums = argument;
	const struct resource *resource = license_pools_resource(license);

	if (!resource)
		return 0;
	license->used = 0;
	for (size_t i = 0; i < sums->count; i++)
		if (sums->items[i].pool.resource == resource)
			license->used = sums->items[i].count;
	/* Slurm has taken the released jobs for part of the server's count. */
	if (license->remote)
		license->last_deficit = max64(
			0, (int64_t) license->last_consumed - license->used -
				   _others_allowance(license));
	return 0;
}

extern void license_pools_recount(void)
{
	assoc_mgr_lock_t locks = { .res = READ_LOCK };
	struct token_list sums = { 0 };
	job_record_t *job;

	if (!cluster_license_list)
		return;
	/* A completing job returns its licenses, charged for them or not. */
	FOR_EACH(job, job_list)
		if (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job) ||
		    IS_JOB_COMPLETING(job))
			license_pools_held(job, &sums);

	assoc_mgr_lock(&locks);
	list_for_each(cluster_license_list, _set_used, &sums);
	assoc_mgr_unlock(&locks);
	last_license_update = time(NULL);
	free(sums.items);
}
