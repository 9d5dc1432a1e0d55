/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/hook_run.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_COUNT SECONDS(30)
#define COUNT_STAYS_TRUE SECONDS(2)

/* How long a solver may take to check its tokens out once it runs. */
#define CHECKOUT_TIME SECONDS(3)

static void _fail(struct ledger *ledger, struct hook_run *hook_run)
{
	bool is_count = hook_run->hook == HOOK_COUNT_PROGRAM;

	hook_run->status = RUN_FAILED;
	hook_run->retry_at =
		ledger->now +
		(is_count ?
			 backoff(250, hook_run->failures, SECONDS(2)) :
			 backoff(SECONDS(1), hook_run->failures, SECONDS(5)));
	hook_run->failures++;
	ledger_wake(ledger, hook_run->retry_at);
}

static void _start(struct ledger *ledger, struct holder *holder, enum hook hook,
		   msec_t deadline)
{
	struct hook_run *hook_run = &holder->hook_run;
	msec_t limit = max64(deadline - ledger->now, SECONDS(1));

	*hook_run = (struct hook_run){
		.status = RUN_BUSY,
		.hook = hook,
		.request_id = ledger_new_request_id(ledger),
		.failures = (hook_run->hook == hook) ? hook_run->failures : 0,
		.started_at = ledger->now,
	};
	if (hook == HOOK_COUNT_PROGRAM)
		limit = min64(limit, LONGEST_COUNT);

	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct resource *resource =
			holder->allocs[i].pool.resource;
		struct effect run = {
			.kind = EFFECT_RUN_HOOK,
			.job_id = holder->job_id,
			.request_id = hook_run->request_id,
			.hook = hook,
			.resource = resource,
			.count = holder_resource_count(holder, i),
			.duration = min64(limit, resource->hook_timeout),
		};

		if (run.count && resource->hooks[hook]) {
			ledger_push(ledger, run);
			hook_run->unfinished++;
		}
	}
}

extern enum run_status hook_run_advance(struct ledger *ledger,
					struct holder *holder, enum hook hook,
					msec_t deadline)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->hook == HOOK_COUNT_PROGRAM) && (hook != hook_run->hook))
		hook_run_forget(holder);
	if (hook_run->status == RUN_BUSY)
		return RUN_BUSY;
	if (!holder_settings(holder).has_hook[hook])
		return RUN_PASSED;

	if (hook_run->hook == hook) {
		if (hook_run->status == RUN_PASSED)
			return RUN_PASSED;
		if ((hook_run->status == RUN_FAILED) &&
		    !ledger_is_due(ledger, hook_run->retry_at))
			return RUN_FAILED;
	}
	_start(ledger, holder, hook, deadline);
	return RUN_BUSY;
}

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
		int64_t need = holder_resource_count(holder, i);

		if (need && resource->hooks[HOOK_COUNT_PROGRAM] &&
		    (alloc->server_free - _promised(ledger, holder, resource) <
		     need))
			return false;
	}
	return true;
}

extern enum run_status license_server_admits(struct ledger *ledger,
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
	    !holder_settings(holder).has_hook[HOOK_COUNT_PROGRAM])
		return status;
	if (!_server_has_room(ledger, holder)) {
		_fail(ledger, hook_run);
		return RUN_FAILED;
	}
	holder->admitted_at = ledger->now;
	return RUN_PASSED;
}

extern void license_server_observe(struct ledger *ledger, struct holder *victim)
{
	struct job_settings settings = holder_settings(victim);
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
		_fail(ledger, &victim->hook_run);
}

static bool _is_unproven(const struct holder *victim)
{
	return holder_is_lent(victim) && process_is_stopped(&victim->process) &&
	       !(victim->saved.flags & FLAG_LET_GO);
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
			      const struct hook_result *result)
{
	int64_t unproven = 0;

	/* A count does not say whose tokens it shows, so it must show all. */
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (_is_unproven(ledger->moving[i]))
			unproven +=
				_count_of(ledger->moving[i], result->resource);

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

static void _keep_note(struct ledger *ledger, struct holder *holder,
		       const char *note)
{
	char *kept = holder->saved.note;
	size_t length = strlen(kept);

	if (strstr(kept, note))
		return;
	if (length && (length < RECORD_MAX_NOTE))
		kept[length++] = ' ';
	snprintf(kept + length, sizeof(holder->saved.note) - length, "%s",
		 note);
	ledger_do(ledger, EFFECT_SAVE, holder);
}

static bool _is_forgiven(enum hook hook, const struct hook_result *result)
{
	if (!result->resource->proceed)
		return false;
	/* PreResume's exit status is a veto, not a failure. */
	return (hook == HOOK_POST_SUSPEND) ||
	       ((hook == HOOK_PRE_RESUME) && (result->outcome == HOOK_BROKE));
}

extern void hook_run_ended(struct ledger *ledger, struct holder *holder,
			   const struct hook_result *result)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->status != RUN_BUSY) ||
	    (hook_run->request_id != result->request_id))
		return;

	if (hook_run->hook == HOOK_POST_SUSPEND)
		_keep_note(ledger, holder, result->note);
	if (result->outcome != HOOK_SUCCEEDED) {
		hook_run->failed |= !_is_forgiven(hook_run->hook, result);
	} else if (hook_run->hook == HOOK_COUNT_PROGRAM) {
		for (size_t i = 0; i < holder->alloc_count; i++)
			if (holder->allocs[i].pool.resource == result->resource)
				holder->allocs[i].server_free =
					result->server_free;
		_learn_who_let_go(ledger, result);
	}

	if (--hook_run->unfinished)
		return;
	if (hook_run->outdated) {
		hook_run->status = RUN_IDLE;
	} else if (hook_run->failed) {
		_fail(ledger, hook_run);
	} else {
		hook_run->status = RUN_PASSED;
		hook_run->retry_at = ledger->now + COUNT_STAYS_TRUE;
	}
}

extern void hook_run_forget(struct holder *holder)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->status == RUN_BUSY) &&
	    (hook_run->hook != HOOK_COUNT_PROGRAM))
		hook_run->outdated = true;
	else
		*hook_run = (struct hook_run){ 0 };
}
