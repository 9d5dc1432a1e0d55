/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/job_state.h"

#include <stdlib.h>
#include <string.h>

#include "planner/nodes.h"
#include "planner/queue.h"
#include "planner/tally.h"

static size_t _position(const struct job *job)
{
	size_t low = 0, high = model.allocated_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (job_ends_before(model.allocated[middle], job))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void _list(struct job *job)
{
	size_t at;

	job->ends_by = model.now + job->limit - job->time_run;
	at = _position(job);
	APPEND(model.allocated, model.allocated_count, NULL);
	memmove(&model.allocated[at + 1], &model.allocated[at],
		(model.allocated_count - 1 - at) * sizeof(job));
	model.allocated[at] = job;
}

static void _unlist(const struct job *job)
{
	size_t at = _position(job);

	memmove(&model.allocated[at], &model.allocated[at + 1],
		(--model.allocated_count - at) * sizeof(job));
}

static void _begin_work(struct job *job)
{
	job->changed_at = model.now;
	if (!job_is_working(job))
		return;
	if (!job->first_ran_at)
		job->first_ran_at = model.now;
	model_set_timer(job, TIMER_END, job_done_at(job));
	tally_work_begins(job);
}

static void _end_work(struct job *job)
{
	if (job_is_working(job)) {
		tally_work_ends(job);
		job->time_run += model.now - job->changed_at;
	}
	job->changed_at = model.now;
}

extern void job_state_allocate(struct job *job, struct placement placement)
{
	queue_remove(job);
	job->part_count = placement.count;
	job->parts =
		memcpy(mem_zeroed(placement.count, sizeof(*job->parts)),
		       placement.parts, placement.count * sizeof(*job->parts));
	nodes_allocate(job, placement.tier);
	tally_allocation(job, 1);
	job->started_at = model.now;
	_list(job);
}

static void _add_overhead(struct job *job, msec_t overhead)
{
	if (!overhead)
		return;
	job->works_from = max64(job->works_from, model.now) + overhead;
	model_set_timer(job, TIMER_WORKS, job->works_from);
}

extern void job_state_launch(struct job *job)
{
	job->is_launched = true;
	_add_overhead(job, model.settings.overhead);
	_begin_work(job);
}

extern void job_state_end_overhead(struct job *job)
{
	/* The timer may be that of an earlier run. */
	if (job->works_from != model.now)
		return;
	job->works_from = 0;
	if (job_is_working(job))
		_begin_work(job);
}

extern void job_state_suspend(struct job *job)
{
	_end_work(job);
	job->is_suspended = true;
}

extern void job_state_resume(struct job *job, msec_t overhead)
{
	job->is_suspended = false;
	_add_overhead(job, overhead);
	_unlist(job);
	_list(job);
	_begin_work(job);
}

extern void job_state_release(struct job *job)
{
	_end_work(job);
	job->is_launched = job->is_suspended = false;
	job->works_from = 0;
	_unlist(job);
	nodes_release(job);
	tally_allocation(job, -1);
	model_schedule(model.now);
}

extern void job_state_forget_nodes(struct job *job)
{
	free(job->parts);
	free(job->neighbors);
	job->parts = NULL;
	job->neighbors = NULL;
	job->part_count = job->neighbor_count = 0;
}
