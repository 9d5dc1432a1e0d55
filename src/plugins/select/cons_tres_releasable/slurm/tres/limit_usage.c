/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/limit_usage.h"

#include "slurm/tres/limit_counters.h"

/* For the times that Slurm counts every job anew, as at a restart. */
#define RECOUNT_INTERVAL SECONDS(10)

static bool outdated;
static msec_t next_recount;

static uint32_t *lifted;
static size_t lifted_count;

extern void limit_usage_outdate(void)
{
	if (!limits_are_enforced())
		return;
	outdated = true;
	ledger_wake(&ledger, ledger.now);
}

extern void limit_usage_subtracted(const struct holder *holder)
{
	if (!holder->charged || lifted_count)
		limit_usage_outdate();
}

static void _add(job_record_t *job, int position, int64_t change)
{
	if (!change)
		return;
	FOR_EACH_COUNTER(counter, job) {
		uint64_t *usage = &counter_usage(&counter)[position];

		*usage = max64(0, (int64_t) *usage + change);
	}
}

static void _count_job(job_record_t *job, int position)
{
	int64_t count = job->tres_alloc_cnt[position];
	const struct holder *holder;

	if (!count || (job->tres_alloc_cnt[position] == NO_CONSUME_VAL64))
		return;
	holder = ledger_find(&ledger, job->job_id);
	if (holder && !holder->charged && (holder->saved.phase != PHASE_ENDED))
		count -= counters_tokens_of(holder, job, position);
	_add(job, position, count);
}

static int _count_if_active(void *item, void *argument)
{
	const struct tres_list *list = argument;
	job_record_t *job = item;

	if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) ||
	    !job->tres_alloc_cnt)
		return 0;
	/* Slurm has subtracted it, and is about to add all of it. */
	if (IS_JOB_RESIZING(job))
		limit_usage_outdate();
	else
		for (size_t i = 0; i < list->count; i++)
			_count_job(job, list->items[i].position);
	return 0;
}

static void _recount(void)
{
	struct tres_list list;

	outdated = false;
	if (!counters_open(&list))
		return;
	counters_clear(&list);
	list_for_each_ro(job_list, _count_if_active, &list);
	counters_close(&list);
}

static void _move_lifted(int sign)
{
	struct tres_list list;

	if (!lifted_count || !counters_open(&list))
		return;
	for (size_t i = 0; i < lifted_count; i++) {
		const struct holder *holder = ledger_find(&ledger, lifted[i]);
		job_record_t *job = find_job_record(lifted[i]);

		for (size_t j = 0; holder && job && (j < list.count); j++) {
			int position = list.items[j].position;

			_add(job, position,
			     sign * counters_tokens_of(holder, job, position));
		}
	}
	counters_close(&list);
}

static bool _any_is_uncharged(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++)
		if (!ledger.moving[i]->charged)
			return true;
	return false;
}

extern void limit_usage_freshen(void)
{
	if (!limits_are_enforced())
		return;
	if (ledger.now >= next_recount) {
		next_recount = ledger.now + RECOUNT_INTERVAL;
		outdated |= _any_is_uncharged();
	}
	/* A whole queue may be lifted for in vain, so that needs no recount. */
	if (outdated)
		_recount();
	else
		_move_lifted(1);
	lifted_count = 0;
}

extern void limit_usage_lift(const struct token_request *request)
{
	ASSERT(!lifted_count);
	for (size_t i = 0; i < request->candidate_count; i++)
		if (request->candidates[i].chosen)
			APPEND(lifted, lifted_count,
			       request->candidates[i].holder->job_id);
	_move_lifted(-1);
}

extern bool limit_usage_is_lifted(void)
{
	return lifted_count;
}
