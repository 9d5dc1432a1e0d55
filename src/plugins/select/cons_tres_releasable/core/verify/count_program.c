/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/count_program.h"

/* How long a solver may take to check its tokens out once it runs. */
#define CHECKOUT_TIME SECONDS(3)

static int64_t _count_of(const struct holder *holder,
			 const struct resource *resource)
{
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (holder->allocs[i].pool.resource == resource)
			return holder_resource_count(holder, i);
	return 0;
}

/* Tokens promised to other jobs, which the server may not have seen yet. */
static int64_t _promised(const struct ledger *ledger,
			 const struct holder *asker,
			 const struct resource *resource)
{
	int64_t promised = 0;

	for (size_t i = 0; i < ledger->holder_count; i++) {
		const struct holder *holder = ledger->holders[i];
		enum phase phase = holder->saved.phase;

		if ((holder != asker) && holder->admitted_at &&
		    ((phase == PHASE_REACQUIRING) ||
		     ((phase == PHASE_RUNNING) &&
		      (holder->running_since + CHECKOUT_TIME >
		       asker->hook_run.started_at))))
			promised += _count_of(holder, resource);
	}
	return promised;
}

static bool _server_has_room(const struct ledger *ledger,
			     const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct token_alloc *alloc = &holder->allocs[i];
		const struct resource *resource = alloc->pool.resource;
		const struct token_alloc *at_server =
			holder_at_server(holder, resource);
		/* A Server may show that it still has checkouts. */
		int64_t need = holder_resource_count(holder, i) -
			       (at_server ? at_server->own_outside : 0);

		if ((need > 0) && resource->hooks[HOOK_COUNT_PROGRAM] &&
		    (alloc->server_free - _promised(ledger, holder, resource) <
		     need))
			return false;
	}
	return true;
}

extern enum run_status count_program_admits(struct ledger *ledger,
					    struct holder *holder)
{
	struct hook_run *hook_run = &holder->hook_run;
	enum run_status status;

	if ((hook_run->hook == HOOK_COUNT_PROGRAM) &&
	    (hook_run->status == RUN_PASSED) &&
	    (ledger->now > hook_run->retry_at))
		hook_run->status = RUN_IDLE;

	status = hook_run_advance(ledger, holder, HOOK_COUNT_PROGRAM, NEVER);
	if ((status != RUN_PASSED) ||
	    !holder->settings.has_hook[HOOK_COUNT_PROGRAM])
		return status;
	if (!_server_has_room(ledger, holder)) {
		hook_run_fail(ledger, hook_run);
		return RUN_FAILED;
	}
	holder->admitted_at = ledger->now;
	return RUN_PASSED;
}

extern void count_program_drop_count(struct holder *holder)
{
	if ((holder->hook_run.hook == HOOK_COUNT_PROGRAM) &&
	    (holder->hook_run.status == RUN_PASSED))
		hook_run_forget(holder);
}

extern void count_program_observe(struct ledger *ledger, struct holder *victim)
{
	struct job_settings settings = victim->settings;
	const struct holder *preemptor =
		ledger_find(ledger, victim->saved.other);

	if (!settings.has_hook[HOOK_COUNT_PROGRAM] ||
	    (victim->saved.flags & (FLAG_LET_GO | FLAG_UNLAUNCHED)) ||
	    (ledger->now > victim->stopped_at + settings.release_timeout))
		return;
	if (preemptor && (preemptor->saved.phase == PHASE_HOLDING))
		return; /* that job is asking already */
	if (hook_run_advance(ledger, victim, HOOK_COUNT_PROGRAM, NEVER) ==
	    RUN_PASSED)
		hook_run_fail(ledger, &victim->hook_run);
}

static bool _is_unproven(const struct holder *victim)
{
	return holder_is_lent(victim) &&
	       (victim->process.state == PROCESS_STOPPED) &&
	       !(victim->saved.flags & FLAG_LET_GO);
}

/* The count may be from before it took its tokens again. */
static bool _has_resumed_since(const struct holder *holder, msec_t moment)
{
	return (holder->saved.phase == PHASE_REACQUIRING) ||
	       (holder->resumed_at >= moment);
}

static bool _has_shown_all(struct holder *victim, const struct resource *shown)
{
	bool all = true;

	for (size_t i = 0; i < victim->alloc_count; i++) {
		struct token_alloc *alloc = &victim->allocs[i];

		alloc->seen_free |= alloc->pool.resource == shown;
		all &= alloc->seen_free || alloc->kept ||
		       !alloc->pool.resource->hooks[HOOK_COUNT_PROGRAM];
	}
	return all;
}

/*
 * A solver that never lets go would wait for its own tokens for ever. So a
 * resume waits for the server only after a count has shown them given back.
 */
static void _learn_who_let_go(struct ledger *ledger,
			      const struct hook_result *result, msec_t asked_at)
{
	int64_t unproven = 0;

	/* A count does not say whose tokens it shows, so it must show all. */
	for (size_t i = 0; i < ledger->holder_count; i++)
		if (_is_unproven(ledger->holders[i]) ||
		    _has_resumed_since(ledger->holders[i], asked_at))
			unproven +=
				_count_of(ledger->holders[i], result->resource);

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		struct holder *victim = ledger->moving[i];
		const struct holder *preemptor =
			ledger_find(ledger, victim->saved.other);
		int64_t given = result->server_free;

		if (!_is_unproven(victim) ||
		    !_count_of(victim, result->resource))
			continue;
		if (preemptor && preemptor->admitted_at &&
		    (preemptor->saved.phase == PHASE_RUNNING) &&
		    (preemptor->running_since + CHECKOUT_TIME < ledger->now))
			given += _count_of(preemptor, result->resource);
		if ((given >= unproven) &&
		    _has_shown_all(victim, result->resource)) {
			victim->saved.flags |= FLAG_LET_GO;
			ledger_do(ledger, EFFECT_SAVE, victim);
		}
	}
}

extern void count_program_counted(struct ledger *ledger, struct holder *holder,
				  const struct hook_result *result)
{
	ASSERT(result->server_free >= 0);
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (holder->allocs[i].pool.resource == result->resource)
			holder->allocs[i].server_free = result->server_free;
	_learn_who_let_go(ledger, result, holder->hook_run.started_at);
}
