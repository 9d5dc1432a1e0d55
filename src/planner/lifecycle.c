/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/lifecycle.h"

#include <stdlib.h>

#include "planner/callbacks.h"
#include "planner/gang.h"
#include "planner/job_state.h"
#include "planner/queue.h"
#include "planner/tally.h"

static uint64_t last_turn;

static bool _is_over_pool(const struct job *job)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->count > want->tres->size)
			return true;
	return false;
}

static void _forget(struct job *job)
{
	model.jobs[job->id] = NULL;
	free(job);
}

extern void lifecycle_submit(const struct job_input *input)
{
	struct job *job = mem_zeroed(1, sizeof(*job));

	job->id = model.job_count;
	job->input = *input;
	job->kind = &model.kinds[input->kind];
	job->tier = job->kind->partition->tier;
	job->limit = SECONDS(60) * input->limit_minutes;
	job->turn = ++last_turn;
	APPEND(model.jobs, model.job_count, job);
	if (_is_over_pool(job) || !placement_is_possible(job)) {
		tally_left_out(job, _is_over_pool(job));
		_forget(job);
	} else {
		queue_add(job);
	}
}

extern void lifecycle_begin(struct job *job)
{
	callbacks_begin(job);
	gang_review_below(job);
}

static void _leave_nodes(struct job *job, bool is_done)
{
	job_state_release(job);
	callbacks_end(job, is_done);
	gang_review_below(job);
	job_state_forget_nodes(job);
}

extern void lifecycle_requeue(struct job *job, msec_t earliest)
{
	_leave_nodes(job, false);
	tally_lost_work(job);
	job->time_run = 0;
	job->restarts++;
	/* Slurm treats it as submitted anew. */
	job->turn = ++last_turn;
	model_set_timer(
		job, TIMER_ELIGIBLE,
		max64(earliest, model.now + model.settings.requeue_delay));
}

extern void lifecycle_end(struct job *job)
{
	_leave_nodes(job, true);
	tally_job(job, true);
	_forget(job);
}
