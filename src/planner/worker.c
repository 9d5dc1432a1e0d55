/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/worker.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/handover/answers.h"
#include "core/handover/pass.h"
#include "core/handover/resume.h"
#include "planner/callbacks.h"
#include "planner/gang.h"
#include "planner/job_state.h"
#include "planner/lifecycle.h"
#include "planner/swap.h"

extern void worker_answer(struct job *job)
{
	const struct holder *holder = job->holder;
	msec_t stops_at = job->changed_at + model.settings.handover;

	if (!holder || !holder->process.inquiry.request_id)
		return;
	if (swap_is_awaited(holder))
		stops_at = swap_answers_at(holder);
	/* A step that is being stopped answers only once it has. */
	if (job->is_suspended && (model.now < stops_at)) {
		model_set_timer(job, TIMER_ANSWER, stops_at);
		return;
	}
	if ((holder->saved.phase == PHASE_DRAINING) ||
	    (holder->saved.phase == PHASE_REACQUIRING) ||
	    swap_is_awaited(holder))
		model.pass_at = model.now;
	if (swap_is_awaited(holder))
		swap_answer(holder);
	answers_from_steps(&model.ledger, job->id,
			   holder->process.inquiry.request_id,
			   job->is_suspended ? SEEN_STOPPED : SEEN_RUNNING);
	callbacks_keep_books();
}

static void _act_on(struct job *job, enum effect_kind kind)
{
	switch (kind) {
	case EFFECT_SUSPEND:
		if (!job->is_suspended && callbacks_suspend(job))
			gang_review_below(job);
		break;
	case EFFECT_RESUME:
		if (job->holder->resuming && callbacks_resume(job))
			gang_review_below(job);
		resume_attempted(job->holder);
		break;
	case EFFECT_REQUEUE:
		job->rollbacks = job->holder->saved.rollbacks;
		lifecycle_requeue(job, job->holder->saved.retry_at);
		break;
	case EFFECT_JOIN_GANG:
		gang_review(job);
		break;
	case EFFECT_ASK_STEPS:
		worker_answer(job);
		break;
	default:
		break;
	}
}

static void _act(void)
{
	struct effect_queue *actions = &model.ledger.actions;
	struct effect effect;

	callbacks_keep_books();
	/* To core/ these run already, and another action may suspend them. */
	FOR_EACH(action, actions->effects, actions->count)
		if (action->kind == EFFECT_LAUNCH)
			job_state_launch(model.jobs[action->job_id]);
	while (effect_take(actions, &effect)) {
		struct job *job = model.jobs[effect.job_id];

		if (effect.kind == EFFECT_SCHEDULE)
			model_schedule(model.now);
		else if (job && job->holder)
			_act_on(job, effect.kind);
	}
}

/* When a pass has work for the holder, unless something happens before. */
static msec_t _due_at(const struct holder *holder, msec_t next_poll)
{
	if (max64(holder->act_at, holder->reclaims_at) > model.now)
		return next_poll;
	if (swap_is_awaited(holder) && !holder->process.inquiry.request_id)
		return next_poll;
	switch (holder->saved.phase) {
	case PHASE_HOLDING:
		return max64(holder->deadline, next_poll);
	case PHASE_DRAINING:
		if (!holder->process.inquiry.request_id)
			return next_poll;
		/* fall through */
	case PHASE_RELEASED:
	case PHASE_WAITING:
		if (holder->turns.paused_until > model.now)
			return holder->defers_until ?
				       next_poll :
				       holder->turns.paused_until;
		return holder->defers_until ?
			       max64(holder->defers_until, next_poll) :
			       NEVER;
	default:
		return next_poll;
	}
}

/*
 * The real worker also polls, for what Slurm does not tell it. Here nothing
 * changes untold, so holders that only wait need no pass.
 */
static msec_t _next_pass(struct ledger *ledger)
{
	msec_t next = (ledger->wake_at <= model.now) ? model.now : NEVER;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		next = min64(next, _due_at(ledger->moving[i], ledger->wake_at));
	return next;
}

/* That would be a bug, and must not hang a sweep. */
static void _watch_for_spin(void)
{
	static msec_t last_at;
	static size_t in_a_row;

	in_a_row = (model.now == last_at) ? (in_a_row + 1) : 0;
	last_at = model.now;
	if (in_a_row < 10000 + (10 * model.job_count))
		return;
	fprintf(stderr, "%.0f s into the trace, its passes never settle\n",
		(model.now - TIME_ZERO) / 1e3);
	exit(1);
}

extern void worker_pass(void)
{
	struct ledger *ledger = &model.ledger;

	_watch_for_spin();
	model.pass_at = NEVER;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		callbacks_read(model.jobs[ledger->moving[i]->job_id]);
	_act();
	pass_run(ledger);
	_act();
	model.pass_at = min64(model.pass_at, _next_pass(ledger));
}
