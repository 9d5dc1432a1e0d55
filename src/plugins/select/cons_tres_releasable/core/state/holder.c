/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/holder.h"

#include <string.h>

extern struct job_settings holder_settings(const struct holder *holder)
{
	struct job_settings settings = {
		.max_suspends = INT64_MAX,
		.proceed = true,
		.suspend_interactive = true,
	};

	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct resource *rules = holder->allocs[i].pool.resource;

		if (holder->allocs[i].kept)
			continue;
		settings.release_delay =
			max64(settings.release_delay, rules->release_delay);
		settings.release_timeout =
			max64(settings.release_timeout, rules->release_timeout);
		/* Nobody can use the GRES of a DOWN node. */
		if (!rules->is_gres)
			settings.down_node_delay =
				max64(settings.down_node_delay,
				      rules->down_node_delay);
		settings.min_run_time =
			max64(settings.min_run_time, rules->min_run_time);
		settings.max_suspends =
			min64(settings.max_suspends, rules->max_suspends);
		settings.proceed &= rules->proceed;
		settings.suspend_interactive &= rules->suspend_interactive;
		for (int hook = 0; hook < HOOK_COUNT; hook++)
			settings.has_hook[hook] |= rules->hooks[hook] != NULL;
	}
	return settings;
}

extern int64_t holder_count(const struct holder *holder, struct pool pool)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (pool_equals(holder->allocs[i].pool, pool))
			return holder->allocs[i].kept ? 0 :
							holder->allocs[i].count;
	return 0;
}

extern int64_t holder_resource_count(const struct holder *holder, size_t alloc)
{
	const struct token_alloc *allocs = holder->allocs;
	int64_t count = 0;

	if (allocs[alloc].kept)
		return 0;
	for (size_t i = 0; i < holder->alloc_count; i++) {
		if (allocs[i].pool.resource != allocs[alloc].pool.resource)
			continue;
		if (i < alloc)
			return 0;
		count += allocs[i].count;
	}
	return count;
}

extern bool holder_is_lent(const struct holder *holder)
{
	return (holder->saved.phase == PHASE_DRAINING) ||
	       (holder->saved.phase == PHASE_RELEASED) ||
	       (holder->saved.phase == PHASE_WAITING);
}

extern bool holder_is_victim_of(const struct holder *victim,
				const struct holder *preemptor)
{
	return holder_is_lent(victim) &&
	       (victim->saved.why == CAUSE_PREEMPTED) &&
	       (victim->saved.other == preemptor->job_id);
}

extern bool holder_is_unlaunched(const struct holder *holder)
{
	return holder->saved.flags & FLAG_UNLAUNCHED;
}

extern bool holder_is_operator_held(const struct holder *holder)
{
	return (holder->info.status == STATUS_SUSPENDED) &&
	       holder->info.priority_is_zero &&
	       !(holder->saved.flags & FLAG_HELD);
}

extern bool holder_is_orphan(const struct holder *holder)
{
	return (holder->info.status == STATUS_GONE) && holder->ended_live &&
	       (holder->info.node_is_down || holder->info.kill_in_doubt) &&
	       !holder->settled;
}

extern bool holder_can_release(const struct holder *holder)
{
	size_t resources = 0;

	for (size_t i = 0; i < holder->alloc_count; i++)
		if (!holder->allocs[i].pool.resource->retired)
			resources += holder_resource_count(holder, i) > 0;

	/* What the record cannot name could not be taken back after a restart.
	 */
	if (!resources || (resources > RECORD_MAX_RESOURCES) ||
	    holder->info.indivisible)
		return false;
	return !holder->info.interactive ||
	       holder_settings(holder).suspend_interactive;
}

extern void holder_to_record(const struct holder *holder, struct record *record)
{
	record->saved = holder->saved;
	record->token_count = 0;
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (!holder->allocs[i].kept)
			record_add_tokens(record,
					  holder->allocs[i].pool.resource->tres,
					  holder->allocs[i].count);
}
