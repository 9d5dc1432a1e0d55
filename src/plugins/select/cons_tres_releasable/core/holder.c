/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "holder.h"

#include <string.h>

extern struct policy holder_policy(const struct holder *holder)
{
	struct policy policy = {
		.max_suspends = INT64_MAX,
		.proceed = true,
		.suspend_interactive = true,
	};

	for (size_t i = 0; i < holder->share_count; i++) {
		const struct resource *rules = holder->shares[i].pool.resource;

		if (holder->shares[i].kept)
			continue;
		policy.release_delay =
			most(policy.release_delay, rules->release_delay);
		policy.release_timeout =
			most(policy.release_timeout, rules->release_timeout);
		/* Nobody can use the GRES of a DOWN node. */
		if (!rules->is_gres)
			policy.down_node_delay = most(policy.down_node_delay,
						      rules->down_node_delay);
		policy.min_run_time =
			most(policy.min_run_time, rules->min_run_time);
		policy.max_suspends =
			least(policy.max_suspends, rules->max_suspends);
		policy.proceed &= rules->proceed;
		policy.suspend_interactive &= rules->suspend_interactive;
		for (int hook = 0; hook < HOOK_COUNT; hook++)
			policy.has_hook[hook] |= rules->hooks[hook] != NULL;
	}
	return policy;
}

extern int64_t holder_count(const struct holder *holder, struct pool pool)
{
	for (size_t i = 0; i < holder->share_count; i++)
		if (pool_equals(holder->shares[i].pool, pool))
			return holder->shares[i].kept ? 0 :
							holder->shares[i].count;
	return 0;
}

extern int64_t holder_resource_count(const struct holder *holder, size_t share)
{
	const struct share *shares = holder->shares;
	int64_t count = 0;

	if (shares[share].kept)
		return 0;
	for (size_t i = 0; i < holder->share_count; i++) {
		if (shares[i].pool.resource != shares[share].pool.resource)
			continue;
		if (i < share)
			return 0;
		count += shares[i].count;
	}
	return count;
}

extern bool holder_is_lent(const struct holder *holder)
{
	return (holder->story.phase == PHASE_DRAINING) ||
	       (holder->story.phase == PHASE_RELEASED) ||
	       (holder->story.phase == PHASE_WAITING);
}

extern bool holder_is_victim_of(const struct holder *victim,
				const struct holder *preemptor)
{
	return holder_is_lent(victim) &&
	       (victim->story.why == CAUSE_PREEMPTED) &&
	       (victim->story.other == preemptor->job_id);
}

extern bool holder_is_unlaunched(const struct holder *holder)
{
	return holder->story.flags & FLAG_UNLAUNCHED;
}

extern bool holder_is_operator_held(const struct holder *holder)
{
	return (holder->facts.status == STATUS_SUSPENDED) &&
	       holder->facts.priority_is_zero &&
	       !(holder->story.flags & FLAG_HELD);
}

extern bool holder_is_orphan(const struct holder *holder)
{
	return (holder->facts.status == STATUS_GONE) && holder->ended_live &&
	       (holder->facts.node_is_down || holder->facts.kill_in_doubt) &&
	       !holder->settled;
}

extern bool holder_can_release(const struct holder *holder)
{
	size_t resources = 0;

	for (size_t i = 0; i < holder->share_count; i++)
		if (!holder->shares[i].pool.resource->retired)
			resources += holder_resource_count(holder, i) > 0;

	/* What the record cannot name could not be taken back after a restart.
	 */
	if (!resources || (resources > RECORD_MAX_RESOURCES) ||
	    holder->facts.indivisible)
		return false;
	return !holder->facts.interactive ||
	       holder_policy(holder).suspend_interactive;
}

extern void holder_to_record(const struct holder *holder, struct record *record)
{
	record->story = holder->story;
	record->token_count = 0;
	for (size_t i = 0; i < holder->share_count; i++)
		if (!holder->shares[i].kept)
			record_add_tokens(record,
					  holder->shares[i].pool.resource->tres,
					  holder->shares[i].count);
}
