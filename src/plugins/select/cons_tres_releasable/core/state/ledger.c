/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/ledger.h"

#include <stdlib.h>
#include <string.h>

#include "core/state/token_allocs.h"

static void _free_holder(struct holder *holder)
{
	process_free(&holder->process);
	free(holder->last_nodes);
	free(holder->batch_host);
	free(holder->allocs);
	free(holder->limits);
	free(holder->memory.items);
	free(holder->place.hosts);
	free(holder->pids.items);
	free(holder);
}

extern void ledger_init(struct ledger *ledger, struct config *config,
			struct site site)
{
	ASSERT(!ledger->holders);
	ledger->config = *config;
	ledger->site = site;
	ledger->schedule_at = NEVER;
	ledger->revision++;
	ledger->releases = 1;
	*config = (struct config){ 0 };

	for (size_t i = 0; i < ledger->config.resource_count; i++)
		ledger->config.resources[i]->retired |=
			(ledger->config.mode != MODE_OBSERVE) &&
			!resource_is_verified(ledger->config.resources[i]);
	servers_init(&ledger->servers, &ledger->config);
	for (size_t i = 0; i < ledger->servers.view_count; i++)
		usage_follow_server(&ledger->pools, &ledger->servers.views[i])
			->is_only_observed =
			ledger->config.mode == MODE_OBSERVE;
	shares_init(&ledger->shares, &ledger->config);
}

extern void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->holder_count; i++)
		_free_holder(ledger->holders[i]);
	free(ledger->holders);
	free(ledger->moving);
	free(ledger->victims.items);
	free(ledger->newcomers.items);
	free(ledger->all_charged.items);
	free(ledger->unasked.items);
	free(ledger->broken);
	servers_free(&ledger->servers);
	shares_free(&ledger->shares);
	usage_free_table(&ledger->pools);
	effect_free_queue(&ledger->bookkeeping);
	effect_free_queue(&ledger->actions);
	config_free(&ledger->config);
	*ledger = (struct ledger){
		.last_request_id = ledger->last_request_id,
		.revision = ledger->revision + 1,
	};
}

extern size_t ledger_position(const struct ledger *ledger, uint32_t job_id)
{
	size_t low = 0, high = ledger->holder_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ledger->holders[middle]->job_id < job_id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

extern struct holder *ledger_find_run(const struct ledger *ledger,
				      uint32_t job_id, uint32_t past_run)
{
	for (size_t at = ledger_position(ledger, job_id);
	     (at < ledger->holder_count) &&
	     (ledger->holders[at]->job_id == job_id);
	     at++)
		if (ledger->holders[at]->past_run == past_run)
			return ledger->holders[at];
	return NULL;
}

extern struct holder *ledger_find(const struct ledger *ledger, uint32_t job_id)
{
	return ledger_find_run(ledger, job_id, 0);
}

extern struct holder *ledger_find_other(const struct ledger *ledger,
					const struct holder *victim)
{
	struct holder *other = ledger_find(ledger, victim->saved.other);

	if (other && (victim->saved.why == CAUSE_RECLAIMED))
		return holder_is_reclaimed_by(victim, other) ? other : NULL;
	return other;
}

/* For a change to some holder's tokens. */
static struct pool_source _source(struct ledger *ledger)
{
	ledger->revision++;
	return (struct pool_source){ &ledger->pools, &ledger->servers,
				     ledger->now };
}

static struct holder *_insert(struct ledger *ledger, size_t at, uint32_t job_id,
			      const struct token_list *tokens)
{
	struct holder *holder = mem_zeroed(1, sizeof(*holder));

	holder->job_id = job_id;
	holder->saved.phase = PHASE_PENDING;
	holder->process.inquiry.ask_at = holder->slack_of_waiters = NEVER;
	token_allocs_set(_source(ledger), holder, tokens);

	APPEND(ledger->holders, ledger->holder_count, NULL);
	memmove(&ledger->holders[at + 1], &ledger->holders[at],
		(ledger->holder_count - 1 - at) * sizeof(holder));
	ledger->holders[at] = holder;
	ledger->revision++;
	return holder;
}

static void _make_past(struct ledger *ledger, struct holder *holder)
{
	holder->past_run = ledger_new_request_id(ledger);
	holder->info.status = STATUS_GONE;
	holder->has_record = holder->hold_placed = false;
	holder->saved.flags = 0;
	holder->hook_run = (struct hook_run){ 0 };
	holder->settled = true;
}

extern struct holder *ledger_add(struct ledger *ledger, uint32_t job_id,
				 const struct token_list *tokens)
{
	struct holder *earlier = ledger_find(ledger, job_id), *holder;

	ASSERT(job_id);
	if (earlier &&
	    (earlier->process.node_count || holder_awaits_answer(earlier)) &&
	    (earlier->saved.phase == PHASE_ENDED))
		_make_past(ledger, earlier);
	else if (earlier)
		ledger_remove(ledger, earlier);
	holder = _insert(ledger, ledger_position(ledger, job_id), job_id,
			 tokens);
	holder->charged = true;
	usage_count(holder, ledger->now);
	return holder;
}

extern struct holder *ledger_add_past_run(struct ledger *ledger,
					  uint32_t job_id,
					  const struct token_list *tokens)
{
	size_t at =
		ledger_position(ledger, job_id) + !!ledger_find(ledger, job_id);
	struct holder *holder = _insert(ledger, at, job_id, tokens);

	_make_past(ledger, holder);
	return holder;
}

extern void ledger_remove(struct ledger *ledger, struct holder *holder)
{
	size_t at = ledger_position(ledger, holder->job_id);

	while (ledger->holders[at] != holder)
		at++;
	ledger->holder_count--;
	memmove(&ledger->holders[at], &ledger->holders[at + 1],
		(ledger->holder_count - at) * sizeof(holder));
	ledger->moving_is_stale = ledger->victims_are_stale = true;
	ledger->revision++;
	usage_uncount(holder);
	_free_holder(holder);
}

extern void ledger_set_tokens(struct ledger *ledger, struct holder *holder,
			      const struct token_list *tokens)
{
	token_allocs_set(_source(ledger), holder, tokens);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].usage->excess_is_excused = true;
	usage_count(holder, ledger->now);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void ledger_set_at_server(struct ledger *ledger, struct holder *holder,
				 const struct resource *resource, int64_t count)
{
	token_allocs_set_at_server(_source(ledger), holder, resource, count);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

extern void ledger_set_limits(struct ledger *ledger, struct holder *holder,
			      const struct token_list *limits)
{
	struct token_alloc *allocs = mem_zeroed(limits->count, sizeof(*allocs));

	for (size_t i = 0; i < limits->count; i++) {
		const struct tokens *limit = &limits->items[i];
		const struct token_alloc *before =
			holder_find(holder, limit->pool);

		ASSERT(pool_is_limit(limit->pool));
		allocs[i] = (struct token_alloc){
			.pool = limit->pool,
			.count = limit->count,
			.usage = usage_set_counts(&ledger->pools, limit),
			.recoverable = before ? before->recoverable : 0,
		};
	}
	free(holder->limits);
	holder->limits = allocs;
	holder->limit_count = limits->count;
}

extern void ledger_charge(struct ledger *ledger, struct holder *holder,
			  bool charged)
{
	ASSERT(holder->saved.phase != PHASE_ENDED);
	if (holder->charged == charged)
		return;
	holder->charged = charged;
	ledger_do(ledger, charged ? EFFECT_CHARGE : EFFECT_UNCHARGE, holder);
	ledger->releases += !charged;
	ledger->revision++;
	for (size_t i = 0; i < holder_need_count(holder); i++) {
		struct token_alloc *alloc = holder_need(holder, i);

		if (!alloc->kept && !pool_is_at_server(alloc->pool))
			alloc->usage->free +=
				charged ? -alloc->count : alloc->count;
	}
	usage_count(holder, ledger->now);
}

extern void ledger_reorder(struct ledger *ledger, enum phase from,
			   enum phase to)
{
	const unsigned released = BIT(PHASE_RELEASED) | BIT(PHASE_WAITING);

	/* A holder that has just been added is in neither list. */
	if ((from == PHASE_PENDING) ?
		    (to != PHASE_RUNNING) :
		    ((from == PHASE_RUNNING) || (to == PHASE_RUNNING)))
		ledger->moving_is_stale = true;
	ledger->releases += to == PHASE_ENDED;
	ledger->victims_are_stale |=
		!(BIT(from) & released) != !(BIT(to) & released);
	ledger->revision++;
}

extern size_t ledger_moving(struct ledger *ledger)
{
	if (ledger->moving_is_stale) {
		ledger->moving_count = 0;
		for (size_t i = 0; i < ledger->holder_count; i++)
			if ((ledger->holders[i]->saved.phase !=
			     PHASE_RUNNING) &&
			    (ledger->holders[i]->saved.phase != PHASE_PENDING))
				APPEND(ledger->moving, ledger->moving_count,
				       ledger->holders[i]);
		ledger->moving_is_stale = false;
		ledger->revision++;
	}
	return ledger->moving_count;
}

static bool _has_unasked(const struct holder *holder)
{
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		if (!holder->allocs[i].at_server.requested)
			return true;
	return false;
}

extern const struct holder_list *ledger_unasked(struct ledger *ledger)
{
	struct holder_list *unasked = &ledger->unasked;

	if (!ledger->servers.view_count ||
	    (ledger->unasked_as_of == ledger->revision))
		return unasked;
	unasked->count = 0;
	for (size_t i = 0; i < ledger->holder_count; i++)
		if (_has_unasked(ledger->holders[i]))
			APPEND(unasked->items, unasked->count,
			       ledger->holders[i]);
	ledger->unasked_as_of = ledger->revision;
	return unasked;
}

extern uint64_t ledger_revision(struct ledger *ledger)
{
	ledger_moving(ledger);
	return ledger->revision;
}

static void _resize_shares(struct ledger *ledger, struct share_table *table)
{
	const struct server_view *view =
		servers_find(&ledger->servers, table->resource);
	const struct pool_usage *usage = usage_find(
		&ledger->pools, (struct pool){ table->resource, ANY_NODE, 0 });
	int64_t total = min64(usage->total, INT32_MAX),
		left = total - usage->outside;

	if (view)
		left = min64(left, view->total - view->outside - view->reserve);
	shares_resize(&ledger->shares, table, total, max64(0, left));
}

extern void ledger_count_shares(struct ledger *ledger)
{
	struct share_list *shares = &ledger->shares;

	for (size_t i = 0; i < shares->table_count; i++)
		_resize_shares(ledger, &shares->tables[i]);
	shares->tree_has_changed = false;
	if (!shares->table_count || (shares->counted_at == ledger->revision))
		return;
	shares_count(shares, ledger->holders, ledger->holder_count);
	shares->counted_at = ledger->revision;
}

extern uint32_t ledger_new_request_id(struct ledger *ledger)
{
	if (!++ledger->last_request_id)
		ledger->last_request_id++;
	return ledger->last_request_id;
}

extern bool ledger_is_due(struct ledger *ledger, msec_t moment)
{
	if (moment <= ledger->now)
		return true;
	ledger_wake(ledger, moment);
	return false;
}

extern void ledger_schedule(struct ledger *ledger, msec_t moment)
{
	ledger->schedule_at = min64(ledger->schedule_at, moment);
	ledger_wake(ledger, ledger->schedule_at);
}

extern void ledger_unblock_pending(struct ledger *ledger)
{
	ledger_schedule(ledger,
			ledger->job_awaits_change ? ledger->now : NEVER);
}

extern void ledger_retry_for_server(struct ledger *ledger)
{
	if (ledger->job_awaits_server)
		ledger_schedule(ledger, ledger->now);
	ledger->job_awaits_server = false;
}

extern void ledger_push(struct ledger *ledger, const struct holder *holder,
			struct effect effect)
{
	struct effect_queue *queue = (effect.kind < FIRST_ACTION) ?
					     &ledger->bookkeeping :
					     &ledger->actions;

	if (holder) {
		effect.job_id = holder->job_id;
		effect.past_run = holder->past_run;
		effect.was_held = holder->hold_placed;
	}
	APPEND(queue->effects, queue->count, effect);
}

extern void ledger_do(struct ledger *ledger, enum effect_kind kind,
		      const struct holder *holder)
{
	/* Slurm's job record is about another run. */
	ASSERT(!holder || !holder->past_run);
	ledger_push(ledger, holder, (struct effect){ .kind = kind });
}
