/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/pool_usage.h"

#include <stdlib.h>

/* Tokens that take longer than this to come back are no longer waited for. */
#define PATIENCE SECONDS(30)

static struct pool_usage **_bucket(const struct pool_table *table,
				   struct pool pool)
{
	size_t hash = ((uintptr_t) pool.resource >> 4) + pool.type +
		      (31 * (size_t) pool.node);

	return &table->buckets[hash & (table->bucket_count - 1)];
}

static struct pool_usage *_find(const struct pool_table *table,
				struct pool pool)
{
	struct pool_usage *usage = table->count ? *_bucket(table, pool) : NULL;

	while (usage && !pool_equals(usage->pool, pool))
		usage = usage->next;
	return usage;
}

static void _link(struct pool_table *table, struct pool_usage *usage)
{
	struct pool_usage **bucket = _bucket(table, usage->pool);

	usage->next = *bucket;
	*bucket = usage;
}

static struct pool_usage *_add(struct pool_table *table, struct pool pool)
{
	struct pool_usage *usage = mem_zeroed(1, sizeof(*usage));

	if (table->count == table->bucket_count) {
		free(table->buckets);
		table->bucket_count = max64(8, 4 * table->count);
		table->buckets = mem_zeroed(table->bucket_count,
					    sizeof(*table->buckets));
		for (size_t i = 0; i < table->count; i++)
			_link(table, table->all[i]);
	}
	usage->pool = pool;
	_link(table, usage);
	APPEND(table->all, table->count, usage);
	return usage;
}

extern const struct pool_usage *usage_find(const struct pool_table *table,
					   struct pool pool)
{
	static const struct pool_usage unused;
	const struct pool_usage *usage = _find(table, pool);

	return usage ? usage : &unused;
}

extern struct pool_usage *usage_set_counts(struct pool_table *table,
					   const struct tokens *counts)
{
	struct pool_usage *usage = _find(table, counts->pool);

	if (!usage)
		usage = _add(table, counts->pool);
	usage->excess_is_excused |= counts->total < usage->total;
	usage->total = counts->total;
	usage->free = counts->free;
	usage->outside = counts->outside;
	return usage;
}

extern struct pool_usage *usage_follow_server(struct pool_table *table,
					      const struct server_view *view)
{
	struct tokens counts = { .pool = pool_at_server(view->resource),
				 .total = view->total,
				 .outside = view->outside };
	struct pool_usage *usage = usage_set_counts(table, &counts);

	usage->view = view;
	usage->free = view->total - view->outside - usage->sums[USE_CHARGED];
	return usage;
}

extern void usage_free_table(struct pool_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free(table->all[i]);
	free(table->all);
	free(table->buckets);
}

static bool _is_live(const struct holder *holder, struct pool pool)
{
	if (process_is_idle(&holder->process))
		return false;
	/* The nodes that have confirmed its end have their GRES back. */
	return (holder->info.status != STATUS_GONE) ||
	       !pool.resource->is_gres || pool_is_at_server(pool) ||
	       process_find_node(&holder->process, pool.node);
}

static bool _is_charged(const struct holder *holder, struct pool pool)
{
	/* Slurm frees GRES at the job's end, and licenses after its epilog. */
	if ((holder->saved.phase == PHASE_ENDED) &&
	    (pool.resource->is_gres || (holder->info.status == STATUS_GONE)))
		return false;
	return holder->charged;
}

static unsigned _uses(const struct holder *holder,
		      const struct token_alloc *alloc, msec_t now)
{
	struct pool pool = alloc->pool;
	bool is_live = _is_live(holder, pool);
	bool has_run = holder->process.state != PROCESS_NOT_LAUNCHED;
	bool is_recent = now < holder->saved.since + PATIENCE;
	unsigned killed = (is_recent && holder->ended_by_preemption) ?
				  BIT(USE_KILLED) :
				  0;
	unsigned uses =
		(is_live ? BIT(USE_LIVE) : 0) |
		((holder_is_lent(holder) && has_run) ? BIT(USE_LENT) : 0);

	if (_is_charged(holder, pool)) {
		uses |= BIT(USE_CHARGED);
		if (holder->saved.phase == PHASE_HOLDING)
			return is_live ? uses : (uses | BIT(USE_HELD));
		if ((holder->saved.phase == PHASE_ENDED) && is_recent)
			return uses | BIT(USE_COMPLETING) | killed;
		return uses;
	}
	/* A stopped job's tokens are nobody's until its hooks have run. */
	if (!is_live && (holder->saved.phase != PHASE_DRAINING) &&
	    !alloc->at_server.awaits_answer)
		return uses;
	return uses | BIT(USE_IN_TRANSIT) | killed |
	       (is_recent ? 0 : BIT(USE_OVERDUE)) |
	       (process_has_silent_node(&holder->process) ? BIT(USE_SILENT) :
							    0);
}

static void _set_uses(struct token_alloc *alloc, unsigned uses)
{
	unsigned changed = uses ^ alloc->uses;

	for (int use = 0; changed >> use; use++) {
		if (changed & BIT(use))
			alloc->usage->sums[use] += (uses & BIT(use)) ?
							   alloc->count :
							   -alloc->count;
		ASSERT(alloc->usage->sums[use] >= 0);
	}
	if (alloc->usage->view && (changed & BIT(USE_CHARGED)))
		alloc->usage->free += (uses & BIT(USE_CHARGED)) ?
					      -alloc->count :
					      alloc->count;
	alloc->uses = uses;
}

/* A job that is charged may be continued, or have its PreResume take tokens. */
static void _follow_process(struct at_server *at_server,
			    const struct holder *holder, msec_t now)
{
	bool is_charged = holder->charged &&
			  (holder->saved.phase != PHASE_ENDED) &&
			  (holder->process.state != PROCESS_NOT_LAUNCHED);

	if (process_is_idle(&holder->process) && !is_charged) {
		at_server->idle_since = min64(at_server->idle_since, now);
	} else {
		at_server->idle_since = NEVER;
		at_server->awaits_answer = true;
	}
}

extern void usage_count(struct holder *holder, msec_t now)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		struct token_alloc *alloc = &holder->allocs[i];

		if (i >= holder->slurm_count)
			_follow_process(&alloc->at_server, holder, now);
		_set_uses(alloc, alloc->kept ? 0 : _uses(holder, alloc, now));
	}
}

extern void usage_uncount(struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		_set_uses(&holder->allocs[i], 0);
}

static bool _has_room(const struct holder *holder,
		      const struct token_alloc *alloc)
{
	int64_t room = alloc->usage->free + usage_of_others(alloc, USE_HELD) -
		       usage_of_others(alloc, USE_IN_TRANSIT);

	return alloc->kept || alloc->usage->is_only_observed ||
	       (room >=
		(holder->charged ? 0 : (alloc->count - alloc->own_outside)));
}

extern bool usage_has_room_for(const struct holder *holder)
{
	for (size_t i = 0; i < holder->slurm_count; i++)
		if (!_has_room(holder, &holder->allocs[i]))
			return false;
	return true;
}

extern bool usage_has_room_at_servers(const struct holder *holder)
{
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		if (!_has_room(holder, &holder->allocs[i]))
			return false;
	return true;
}

extern bool usage_awaits_transit(const struct holder *holder)
{
	/* Desktops can overdraw a server's pool, and that stops no job that has
	 * run. */
	size_t end = (holder->process.state == PROCESS_NOT_LAUNCHED) ?
			     holder->alloc_count :
			     holder->slurm_count;

	for (size_t i = 0; i < end; i++)
		if (usage_of_others(&holder->allocs[i], USE_IN_TRANSIT) &&
		    !_has_room(holder, &holder->allocs[i]))
			return true;
	return false;
}

extern bool usage_awaits_silent_node(const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (usage_of_others(&holder->allocs[i], USE_SILENT))
			return true;
	return false;
}
