/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/callbacks.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/handover/answers.h"
#include "core/handover/job_end.h"
#include "core/handover/launch.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "core/policy/shared_cores.h"
#include "planner/job_state.h"
#include "planner/nodes.h"
#include "planner/swap.h"
#include "planner/tally.h"

extern struct token_list callbacks_tokens(const struct job *job,
					  const struct part *parts,
					  size_t part_count)
{
	struct token_list list = { 0 };

	FOR_EACH(want, job->kind->wants, job->kind->want_count) {
		const struct tres *tres = want->tres;
		size_t pools = tres->is_gres ? part_count : 1;

		for (size_t i = 0; tres->resource && (i < pools); i++) {
			int32_t node = tres->is_gres ? parts[i].node : 0;
			struct tokens tokens = {
				.pool.resource = tres->resource,
				.pool.node = tres->is_gres ? node : ANY_NODE,
				.count = want_each(want, job),
				.total = tres->total[node],
				.free = tres->free[node],
			};

			APPEND(list.items, list.count, tokens);
		}
	}
	return list;
}

static enum job_status _status(const struct job *job)
{
	return job->is_suspended ? STATUS_SUSPENDED : STATUS_RUNNING;
}

static struct neighbor _neighbor(const struct job *job, const struct job *other)
{
	return (struct neighbor){
		.job_id = other->id,
		.status = _status(other),
		.outranks = other->tier > job->tier,
		.is_in_lower_tier = other->tier < job->tier,
		.can_be_suspended = !other->kind->partition->is_protected,
		.has_cores = true,
	};
}

extern void callbacks_read(struct job *job)
{
	struct holder_info info = {
		.status = _status(job),
		.restarts = job->restarts,
		.standing.rank = job->tier,
		.cpus = job->input.cpus,
		.started_at = job->started_at,
		.time_left = job->ends_by - model.now,
		.slack = NEVER,
		.is_suspendable = !job->kind->partition->is_protected,
		.is_exempt = model.now <
			     job->started_at + model.settings.exempt_time,
		.account = job_account(job),
		.is_batch = true,
		.requeueable = true,
	};

	FOR_EACH(other, job->neighbors, job->neighbor_count) {
		struct neighbor neighbor = _neighbor(job, *other);

		shared_cores_add(&model.ledger, &info, &neighbor);
	}
	answers_from_slurm(&model.ledger, job->holder, &info);
}

extern void callbacks_keep_books(void)
{
	struct effect effect;

	while (effect_take(&model.ledger.bookkeeping, &effect)) {
		if ((effect.kind == EFFECT_CHARGE) ||
		    (effect.kind == EFFECT_UNCHARGE))
			nodes_lend(model.jobs[effect.job_id],
				   effect.kind == EFFECT_UNCHARGE);
		else if ((effect.kind == EFFECT_EVENT) &&
			 (effect.event == EVENT_DRAIN))
			tally_preemption();
		else if (effect.kind == EFFECT_REPORT_INVARIANT)
			fprintf(stderr, "job %u: %s\n", effect.job_id,
				effect.broken);
	}
}

/*
 * The real worker polls, so it soon sees whatever has changed. A job is nothing
 * to it that has no tokens, and has its cores and memory to itself.
 */
static void _wake_worker(const struct job *job)
{
	if ((job->kind->want_count || job->neighbor_count ||
	     model.lends_memory) &&
	    ledger_moving(&model.ledger))
		model.pass_at = model.now;
}

extern void callbacks_begin(struct job *job)
{
	struct token_list tokens =
		callbacks_tokens(job, job->parts, job->part_count);

	if (tokens.count) {
		job->holder = ledger_add(&model.ledger, job->id, &tokens);
		memory_set(&job->holder->memory,
			   swap_memory_of(job,
					  (struct placement){
						  job->parts,
						  .count = job->part_count }));
		callbacks_read(job);
		launch_allocated(
			&model.ledger, job->holder,
			&(struct saved_state){ .rollbacks = job->rollbacks });
		callbacks_keep_books();
	}
	free(tokens.items);
	if (!job->holder || !job->holder->hold_placed)
		job_state_launch(job);
	_wake_worker(job);
}

extern bool callbacks_suspend(struct job *job)
{
	bool agrees = true;

	if (job->holder) {
		callbacks_read(job);
		agrees = suspend_requested(&model.ledger, job->holder, false);
		callbacks_keep_books();
	} else {
		tally_preemption();
	}
	if (agrees)
		job_state_suspend(job);
	_wake_worker(job);
	return agrees;
}

extern bool callbacks_resume(struct job *job)
{
	bool agrees = true;

	if (job->holder) {
		callbacks_read(job);
		agrees = resume_requested(&model.ledger, job->holder, false) ==
			 RESUME_NOW;
		callbacks_keep_books();
	}
	if (agrees)
		job_state_resume(job,
				 (job->holder && job->holder->saved.swapped) ?
					 swap_time(job->holder) :
					 0);
	_wake_worker(job);
	return agrees;
}

/* No job has an epilog, so its holder is over at once. */
static void _end_holder(struct job *job, enum ending ending)
{
	struct token_list tokens =
		callbacks_tokens(job, job->parts, job->part_count);
	struct holder_info info = job->holder->info;

	info.status = STATUS_GONE;
	job_end_begin(&model.ledger, job->holder, ending, NULL, NULL);
	answers_from_slurm(&model.ledger, job->holder, &info);
	FOR_EACH(counts, tokens.items, tokens.count)
		usage_set_counts(&model.ledger.pools, counts);
	free(tokens.items);
	callbacks_keep_books();
	ASSERT(job_end_is_over(job->holder));
	ledger_remove(&model.ledger, job->holder);
	job->holder = NULL;
}

extern void callbacks_end(struct job *job, bool is_done)
{
	if (job->holder)
		_end_holder(job, is_done ? ENDING_BY_ITSELF : ENDING_KILLED);
	_wake_worker(job);
}
