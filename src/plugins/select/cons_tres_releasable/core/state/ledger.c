/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/ledger.h"

#include <stdlib.h>
#include <string.h>

static void _free_holder(struct holder *holder)
{
	process_free(&holder->process);
	free(holder->last_nodes);
	free(holder->batch_host);
	free(holder->allocs);
	free(holder->limits);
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
}

extern void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->holder_count; i++)
		_free_holder(ledger->holders[i]);
	free(ledger->holders);
	free(ledger->moving);
	free(ledger->victims.items);
	free(ledger->newcomers.items);
	free(ledger->broken);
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

static void _set_allocs(struct ledger *ledger, struct holder *holder,
			const struct token_list *tokens)
{
	struct token_alloc *allocs = mem_zeroed(tokens->count, sizeof(*allocs));

	for (size_t i = 0; i < tokens->count; i++) {
		ASSERT(tokens->items[i].count > 0);
		allocs[i].pool = tokens->items[i].pool;
		allocs[i].count = tokens->items[i].count;
		allocs[i].usage =
			usage_set_counts(&ledger->pools, &tokens->items[i]);
		for (size_t j = 0; j < holder->alloc_count; j++)
			if (pool_equals(allocs[i].pool, holder->allocs[j].pool))
				allocs[i].kept = holder->allocs[j].kept;
	}
	usage_uncount(holder);
	free(holder->allocs);
	holder->allocs = allocs;
	holder->alloc_count = tokens->count;
	holder_merge_settings(holder);
}

static struct holder *_insert(struct ledger *ledger, size_t at, uint32_t job_id,
			      const struct token_list *tokens)
{
	struct holder *holder = mem_zeroed(1, sizeof(*holder));

	holder->job_id = job_id;
	holder->saved.phase = PHASE_PENDING;
	holder->process.inquiry.ask_at = holder->slack_of_waiters = NEVER;
	_set_allocs(ledger, holder, tokens);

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
	if (earlier && earlier->process.node_count &&
	    (earlier->saved.phase == PHASE_ENDED))
		_make_past(ledger, earlier);
	else if (earlier)
		ledger_remove(ledger, earlier);
	holder = _insert(ledger, ledger_position(ledger, job_id), job_id,
			 tokens);
	holder->charged = true;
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
	usage_uncount(holder);
	_free_holder(holder);
}

extern void ledger_set_tokens(struct ledger *ledger, struct holder *holder,
			      const struct token_list *tokens)
{
	_set_allocs(ledger, holder, tokens);
	for (size_t i = 0; i < holder->alloc_count; i++)
		holder->allocs[i].usage->excess_is_excused = true;
	usage_count(holder, ledger->now);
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
	for (size_t i = 0; i < holder_need_count(holder); i++) {
		struct token_alloc *alloc = holder_need(holder, i);

		if (!alloc->kept)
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

extern uint64_t ledger_revision(struct ledger *ledger)
{
	ledger_moving(ledger);
	return ledger->revision;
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
