/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/holder.h"

#include <stdlib.h>

extern const struct resource *holder_hook_source(const struct holder *holder,
						 size_t alloc, enum hook hook)
{
	const struct resource *present = holder->allocs[alloc].pool.resource;
	const struct resource *earlier = NULL;

	if (holder->suspended_with && (hook != HOOK_COUNT_PROGRAM))
		earlier = config_find(holder->suspended_with, present->tres);
	return earlier ? earlier : present;
}

extern void holder_merge_settings(struct holder *holder)
{
	struct job_settings settings = {
		.max_suspends = INT64_MAX,
		.max_suspend_time = NEVER,
		.proceed = true,
		.suspend_interactive = true,
		.lends_memory = holder->alloc_count,
	};

	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct resource *rules = holder->allocs[i].pool.resource;

		if (holder->allocs[i].kept)
			continue;
		settings.release_delay =
			max64(settings.release_delay, rules->release_delay);
		settings.release_timeout =
			max64(settings.release_timeout, rules->release_timeout);

		settings.down_node_delay =
			max64(settings.down_node_delay, rules->down_node_delay);
		settings.min_run_time =
			max64(settings.min_run_time, rules->min_run_time);
		settings.max_suspends =
			min64(settings.max_suspends, rules->max_suspends);
		settings.max_suspend_time = min64(settings.max_suspend_time,
						  rules->max_suspend_time);
		settings.proceed &= rules->proceed;
		settings.suspend_interactive &= rules->suspend_interactive;
		settings.lends_memory &= rules->lend_memory;
		settings.takes_memory |= rules->lend_memory;
		for (int hook = 0; hook < HOOK_COUNT; hook++)
			settings.has_hook[hook] |=
				holder_hook_source(holder, i, hook)
					->hooks[hook] != NULL;
	}
	holder->settings = settings;
}

extern void holder_lap(struct holder *holder, msec_t now)
{
	if (holder_is_unlaunched(holder))
		return;
	if (holder->info.status == STATUS_SUSPENDED)
		holder->time_suspended += now - holder->lap_at;
	else
		holder->time_run += now - holder->lap_at;
	holder->lap_at = now;
}

extern msec_t holder_time_suspended(const struct holder *holder, msec_t now)
{
	bool is_suspended = (holder->info.status == STATUS_SUSPENDED) &&
			    !holder_is_unlaunched(holder);

	return holder->time_suspended +
	       (is_suspended ? (now - holder->lap_at) : 0);
}

extern void holder_set_reserved(struct holder *holder, size_t alloc,
				int64_t count)
{
	ASSERT((alloc < holder_need_count(holder)) && (count >= 0));
	holder_need(holder, alloc)->reserved = count;
}

extern void holder_set_own_outside(struct holder *holder, size_t alloc,
				   int64_t count)
{
	holder->allocs[alloc].own_outside = count;
}

extern const struct token_alloc *holder_find(const struct holder *holder,
					     struct pool pool)
{
	bool is_limit = pool_is_limit(pool);
	const struct token_alloc *allocs =
		is_limit ? holder->limits : holder->allocs;
	size_t count = is_limit ? holder->limit_count : holder->alloc_count;

	for (size_t i = 0; i < count; i++)
		if (pool_equals(allocs[i].pool, pool))
			return allocs[i].kept ? NULL : &allocs[i];
	return NULL;
}

extern int64_t holder_count(const struct holder *holder, struct pool pool)
{
	const struct token_alloc *alloc = holder_find(holder, pool);

	return alloc ? alloc->count : 0;
}

extern bool holder_shares_a_pool(const struct holder *a, const struct holder *b)
{
	for (size_t i = 0; i < a->alloc_count; i++)
		if (holder_find(b, a->allocs[i].pool))
			return true;
	return false;
}

extern int64_t holder_resource_count(const struct holder *holder, size_t alloc)
{
	const struct token_alloc *allocs = holder->allocs;
	int64_t count = 0;

	ASSERT(alloc < holder->alloc_count);
	if (allocs[alloc].kept)
		return 0;
	for (size_t i = 0; i < holder->alloc_count; i++) {
		if (allocs[i].pool.resource != allocs[alloc].pool.resource)
			continue;
		if (i < alloc)
			return 0;
		if (pool_is_at_server(allocs[i].pool))
			return allocs[i].count;
		count += allocs[i].count;
	}
	return count;
}

extern struct token_alloc *holder_at_server(const struct holder *holder,
					    const struct resource *resource)
{
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		if (holder->allocs[i].pool.resource == resource)
			return &holder->allocs[i];
	return NULL;
}

extern bool holder_awaits_answer(const struct holder *holder)
{
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		if (holder->allocs[i].at_server.awaits_answer)
			return true;
	return false;
}

extern bool holder_keeps_checkouts(const struct holder *holder)
{
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		if (holder->allocs[i].at_server.checked_out)
			return true;
	return false;
}

extern void holder_set_place(struct holder *holder, struct place place)
{
	free(holder->place.hosts);
	holder->place = place;
}

extern void holder_set_pids(struct holder *holder, struct pid_list pids)
{
	free(holder->pids.items);
	holder->pids = pids;
}

extern void holder_set_gives_headroom(struct holder *holder,
				      const struct resource *resource,
				      bool gives)
{
	struct token_alloc *alloc = holder_at_server(holder, resource);

	if (alloc)
		alloc->at_server.gives_headroom = gives;
}

extern bool holder_is_victim_of(const struct holder *victim,
				const struct holder *preemptor)
{
	return holder_is_lent(victim) &&
	       ((victim->saved.why == CAUSE_PREEMPTED) ||
		(victim->saved.why == CAUSE_OWNER)) &&
	       (victim->saved.other == preemptor->job_id);
}

extern bool holder_is_reclaimed_by(const struct holder *victim,
				   const struct holder *lender)
{
	/* After a restart, only a job that Slurm has suspended has that time.
	 */
	return (victim->saved.why == CAUSE_RECLAIMED) &&
	       (victim->saved.other == lender->job_id) &&
	       ((victim->info.status != STATUS_SUSPENDED) ||
		(lender->allocated_at <= victim->in_line_since));
}

extern bool holder_is_operator_held(const struct holder *holder)
{
	return (holder->info.status == STATUS_SUSPENDED) &&
	       holder->info.priority_is_zero &&
	       !(holder->saved.flags & FLAG_HELD);
}

static bool _has_lendable_tokens(const struct holder *holder)
{
	size_t resources = 0;
	const struct token_alloc *first = holder->allocs;

	/* Most jobs have one license, and a pass asks for each victim. */
	if (holder->alloc_count == 1)
		resources = !first->pool.resource->retired && !first->kept &&
			    (first->count > 0);
	else
		for (size_t i = 0; i < holder->alloc_count; i++)
			if (!holder->allocs[i].pool.resource->retired)
				resources +=
					holder_resource_count(holder, i) > 0;

	/* What the record cannot name would be lost in a restart. */
	if (!resources || (resources > RECORD_MAX_RESOURCES) ||
	    holder->info.indivisible)
		return false;
	return !holder->info.interactive ||
	       holder->settings.suspend_interactive;
}

extern bool holder_is_pinned(const struct holder *holder)
{
	const struct holder_info *info = &holder->info;

	return !holder_can_be_victim(holder) ||
	       !(info->is_killable ||
		 (info->is_suspendable && !info->is_bound));
}

extern bool holder_waits_for_node(const struct holder *holder)
{
	return (holder->saved.cause == CAUSE_NODE) &&
	       ((holder->saved.phase == PHASE_HOLDING) ||
		(holder->saved.phase == PHASE_WAITING));
}

extern bool holder_can_release(const struct holder *holder)
{
	return !holder->info.hides_steps && _has_lendable_tokens(holder);
}

extern bool holder_can_be_victim(const struct holder *holder)
{
	return holder->info.is_suspendable ? holder_can_release(holder) :
					     _has_lendable_tokens(holder);
}
