/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/allocs.h"

#include "slurm/tres/gres_pools.h"
#include "slurm/tres/kept_checkouts.h"
#include "slurm/tres/license_pools.h"
#include "slurm/tres/limit_usage.h"
#include "slurm/tres/limits.h"

/* A released job whose license entries are whole for the length of a resize. */
static uint32_t resized_id;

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

extern void allocs_read_pools(struct holder *holder, job_record_t *job)
{
	for (size_t i = 0; i < holder->slurm_count; i++) {
		struct tokens counts = { .pool = holder->allocs[i].pool };

		_read_counts(&counts);
		usage_set_counts(&ledger.pools, &counts);
		if (!holder_is_lent(holder) || counts.pool.resource->is_gres)
			continue;
		holder_set_reserved(holder, i,
				    license_pools_reserved(counts.pool, job));
		holder_set_own_outside(
			holder, i,
			kept_checkouts_count(&holder->allocs[i], job));
	}
	limits_read_holder(holder, job);
}

extern void allocs_move(const struct holder *holder, job_record_t *job,
			bool charge)
{
	license_pools_move(holder, job, charge);
	kept_checkouts_move(holder, job, charge);
	gres_pools_move(holder, charge);
	if (charge)
		license_pools_mend_tres(holder, job);
	limit_usage_outdate();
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
	limit_usage_outdate();
}

static void _replace(struct holder *holder, job_record_t *job)
{
	struct token_list list = allocs_of_job(job);

	ledger_set_tokens(&ledger, holder, &list);
	free(list.items);
}

static void _finish_resize(void)
{
	job_record_t *job = resized_id ? find_job_record(resized_id) : NULL;
	const struct holder *holder;

	if (!job || IS_JOB_RESIZING(job))
		return;
	if ((holder = ledger_find(&ledger, resized_id)) && !holder->charged)
		license_pools_mark(holder, job, false);
	resized_id = 0;
}

extern void allocs_before_resize(struct holder *holder, job_record_t *job)
{
	_finish_resize();
	limit_usage_subtracted(holder);
	if (!holder->charged)
		allocs_move(holder, job, true);
}

extern void allocs_after_resize(struct holder *holder, job_record_t *job)
{
	_replace(holder, job);
	if (holder->charged)
		return;
	allocs_move(holder, job, false);
	/* Slurm is about to make the job's TRES, for sacct, from these. */
	license_pools_mark(holder, job, true);
	resized_id = job->job_id;
}

extern void allocs_before_end(struct holder *holder, job_record_t *job)
{
	_finish_resize();
	limit_usage_subtracted(holder);
	if (holder->info.status == STATUS_RUNNING)
		allocs_follow_licenses(holder, job);
	if (!holder->charged)
		gres_pools_move(holder, true);
}

extern void allocs_freshen(void)
{
	_finish_resize();
	limit_usage_freshen();
}

extern void allocs_mend_tres(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		job_record_t *job;

		if (holder_is_lent(holder) &&
		    (job = find_job_record(holder->job_id)))
			license_pools_mend_tres(holder, job);
	}
}

extern void allocs_follow_licenses(struct holder *holder, job_record_t *job)
{
	_finish_resize();
	if ((job->job_id == resized_id) || license_pools_match(holder, job))
		return;

	/* scontrol update has charged the job for its new licenses. */
	_replace(holder, job);
	if (!holder->charged)
		license_pools_move(holder, job, false);
}
