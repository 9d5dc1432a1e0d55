/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "errand.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_COUNT SECONDS(30)
#define COUNT_STAYS_TRUE SECONDS(2)

/* How long a solver may take to check its tokens out once it runs. */
#define CHECKOUT_TIME SECONDS(3)

static void _fail(struct ledger *ledger, struct errand *errand)
{
	bool is_count = errand->hook == HOOK_COUNT_PROGRAM;

	errand->status = ERRAND_FAILED;
	errand->retry_at =
		ledger->now +
		(is_count ? backoff(250, errand->failures, SECONDS(2)) :
			    backoff(SECONDS(1), errand->failures, SECONDS(5)));
	errand->failures++;
	ledger_wake(ledger, errand->retry_at);
}

static void _start(struct ledger *ledger, struct holder *holder, enum hook hook,
		   msec_t deadline)
{
	struct errand *errand = &holder->errand;
	msec_t limit = most(deadline - ledger->now, SECONDS(1));

	*errand = (struct errand){
		.status = ERRAND_BUSY,
		.hook = hook,
		.ticket = ledger_ticket(ledger),
		.failures = (errand->hook == hook) ? errand->failures : 0,
		.started_at = ledger->now,
	};
	if (hook == HOOK_COUNT_PROGRAM)
		limit = least(limit, LONGEST_COUNT);

	for (size_t i = 0; i < holder->share_count; i++) {
		const struct resource *resource =
			holder->shares[i].pool.resource;
		struct effect run = {
			.kind = EFFECT_RUN_HOOK,
			.job_id = holder->job_id,
			.ticket = errand->ticket,
			.hook = hook,
			.resource = resource,
			.count = holder_resource_count(holder, i),
			.duration = least(limit, resource->hook_timeout),
		};

		if (run.count && resource->hooks[hook]) {
			ledger_push(ledger, run);
			errand->unfinished++;
		}
	}
}

extern enum errand_status errand_run(struct ledger *ledger,
				     struct holder *holder, enum hook hook,
				     msec_t deadline)
{
	struct errand *errand = &holder->errand;

	if ((errand->hook == HOOK_COUNT_PROGRAM) && (hook != errand->hook))
		errand_forget(holder);
	if (errand->status == ERRAND_BUSY)
		return ERRAND_BUSY;
	if (!holder_policy(holder).has_hook[hook])
		return ERRAND_PASSED;

	if (errand->hook == hook) {
		if (errand->status == ERRAND_PASSED)
			return ERRAND_PASSED;
		if ((errand->status == ERRAND_FAILED) &&
		    !ledger_is_due(ledger, errand->retry_at))
			return ERRAND_FAILED;
	}
	_start(ledger, holder, hook, deadline);
	return ERRAND_BUSY;
}

static int64_t _count_of(const struct holder *holder,
			 const struct resource *resource)
{
	for (size_t i = 0; i < holder->share_count; i++)
		if (holder->shares[i].pool.resource == resource)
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
		enum phase phase = holder->story.phase;

		if ((holder != asker) && holder->admitted_at &&
		    ((phase == PHASE_REACQUIRING) ||
		     ((phase == PHASE_RUNNING) &&
		      (holder->running_since + CHECKOUT_TIME >
		       asker->errand.started_at))))
			promised += _count_of(holder, resource);
	}
	return promised;
}

static bool _server_has_room(const struct ledger *ledger,
			     const struct holder *holder)
{
	for (size_t i = 0; i < holder->share_count; i++) {
		const struct share *share = &holder->shares[i];
		const struct resource *resource = share->pool.resource;
		int64_t need = holder_resource_count(holder, i);

		if (need && resource->hooks[HOOK_COUNT_PROGRAM] &&
		    (share->server_free - _promised(ledger, holder, resource) <
		     need))
			return false;
	}
	return true;
}

extern enum errand_status errand_ask_server(struct ledger *ledger,
					    struct holder *holder)
{
	struct errand *errand = &holder->errand;
	enum errand_status status;

	if ((errand->hook == HOOK_COUNT_PROGRAM) &&
	    (errand->status == ERRAND_PASSED) &&
	    (ledger->now > errand->retry_at))
		errand->status = ERRAND_IDLE;

	status = errand_run(ledger, holder, HOOK_COUNT_PROGRAM, NEVER);
	if ((status != ERRAND_PASSED) ||
	    !holder_policy(holder).has_hook[HOOK_COUNT_PROGRAM])
		return status;
	if (!_server_has_room(ledger, holder)) {
		_fail(ledger, errand);
		return ERRAND_FAILED;
	}
	holder->admitted_at = ledger->now;
	return ERRAND_PASSED;
}

extern void errand_observe_server(struct ledger *ledger, struct holder *victim)
{
	struct policy policy = holder_policy(victim);
	const struct holder *preemptor =
		ledger_find(ledger, victim->story.other);

	if (!policy.has_hook[HOOK_COUNT_PROGRAM] ||
	    (victim->story.flags & (FLAG_LET_GO | FLAG_UNLAUNCHED)) ||
	    (ledger->now > victim->stopped_at + policy.release_timeout))
		return;
	if (preemptor && (preemptor->story.phase == PHASE_HOLDING))
		return; /* that job is asking already */
	if (errand_run(ledger, victim, HOOK_COUNT_PROGRAM, NEVER) ==
	    ERRAND_PASSED)
		_fail(ledger, &victim->errand);
}

static bool _is_unproven(const struct holder *victim)
{
	return holder_is_lent(victim) && watch_is_stopped(&victim->watch) &&
	       !(victim->story.flags & FLAG_LET_GO);
}

static bool _has_shown_all(struct holder *victim, const struct resource *shown)
{
	bool all = true;

	for (size_t i = 0; i < victim->share_count; i++) {
		struct share *share = &victim->shares[i];

		share->seen_free |= share->pool.resource == shown;
		all &= share->seen_free || share->kept ||
		       !share->pool.resource->hooks[HOOK_COUNT_PROGRAM];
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
			ledger_find(ledger, victim->story.other);
		int64_t given = result->server_free;

		if (!_is_unproven(victim) ||
		    !_count_of(victim, result->resource))
			continue;
		if (preemptor && preemptor->admitted_at &&
		    (preemptor->story.phase == PHASE_RUNNING) &&
		    (preemptor->running_since + CHECKOUT_TIME < ledger->now))
			given += _count_of(preemptor, result->resource);
		if ((given >= unproven) &&
		    _has_shown_all(victim, result->resource)) {
			victim->story.flags |= FLAG_LET_GO;
			ledger_do(ledger, EFFECT_SAVE, victim);
		}
	}
}

static void _keep_note(struct ledger *ledger, struct holder *holder,
		       const char *note)
{
	char *kept = holder->story.note;
	size_t length = strlen(kept);

	if (strstr(kept, note))
		return;
	if (length && (length < RECORD_MAX_NOTE))
		kept[length++] = ' ';
	snprintf(kept + length, sizeof(holder->story.note) - length, "%s",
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

extern void errand_ended(struct ledger *ledger, struct holder *holder,
			 const struct hook_result *result)
{
	struct errand *errand = &holder->errand;

	if ((errand->status != ERRAND_BUSY) ||
	    (errand->ticket != result->ticket))
		return;

	if (errand->hook == HOOK_POST_SUSPEND)
		_keep_note(ledger, holder, result->note);
	if (result->outcome != HOOK_SUCCEEDED) {
		errand->failed |= !_is_forgiven(errand->hook, result);
	} else if (errand->hook == HOOK_COUNT_PROGRAM) {
		for (size_t i = 0; i < holder->share_count; i++)
			if (holder->shares[i].pool.resource == result->resource)
				holder->shares[i].server_free =
					result->server_free;
		_learn_who_let_go(ledger, result);
	}

	if (--errand->unfinished)
		return;
	if (errand->outdated) {
		errand->status = ERRAND_IDLE;
	} else if (errand->failed) {
		_fail(ledger, errand);
	} else {
		errand->status = ERRAND_PASSED;
		errand->retry_at = ledger->now + COUNT_STAYS_TRUE;
	}
}

extern void errand_forget(struct holder *holder)
{
	struct errand *errand = &holder->errand;

	if ((errand->status == ERRAND_BUSY) &&
	    (errand->hook != HOOK_COUNT_PROGRAM))
		errand->outdated = true;
	else
		*errand = (struct errand){ 0 };
}
