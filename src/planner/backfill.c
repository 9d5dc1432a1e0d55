/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/backfill.h"

#include "planner/future.h"
#include "planner/placement.h"
#include "planner/queue.h"
#include "planner/reservations.h"
#include "planner/schedule.h"

/* cons_tres tries a job after ever larger batches of ends. */
#define FIRST_BATCH SECONDS(30)

static msec_t *ends; /* of the reservations, in order */
static size_t end_count;

/* Until the reservation of a node that has open cores. */
static msec_t longest_gap;

/* The smallest job of a partition that was found to have no chance now. */
static struct hopeless {
	int64_t cpus;
	msec_t limit;
} *hopeless;

/* Backfill passes over a job that is short of licenses, preemptor or not. */
static bool _has_licenses(const struct kind *kind)
{
	return attempt_has_licenses(kind, true);
}

static int64_t _clear_cores(const struct job *job)
{
	const struct partition *partition = job->kind->partition;
	const struct open_cores *open = nodes_open(job->tier);
	struct period period = period_of(model.now, job->limit);
	int64_t cpus = 0;

	if (partition->node_count == model.node_count)
		return reservations_clear_cores(open, period);
	FOR_EACH(node, partition->nodes, partition->node_count)
		if (open->on_node[*node] && reservations_spare(*node, period) &&
		    ((cpus += open->on_node[*node]) >= job->input.cpus))
			break;
	return cpus;
}

/* False only if it certainly could not. */
static bool _could_start(const struct job *job)
{
	struct hopeless *least =
		&hopeless[job->kind->partition - model.partitions];
	int64_t cpus;

	if ((job->limit > longest_gap) ||
	    (job->input.cpus > nodes_open(job->tier)->total) ||
	    ((job->input.cpus >= least->cpus) &&
	     (job->limit >= least->limit)) ||
	    !_has_licenses(job->kind))
		return false;
	if ((cpus = _clear_cores(job)) >= job->input.cpus)
		return true;
	if (job->limit <= least->limit)
		*least = (struct hopeless){ cpus + 1, job->limit };
	return false;
}

static void _reserve(const struct job *job, struct placement placement,
		     msec_t start)
{
	struct period period = period_of(start, job->limit);
	msec_t until = period_end(period);
	size_t at = end_count;

	FOR_EACH(part, placement.parts, placement.count)
		reservations_add(part->node, period);
	APPEND(ends, end_count, until);
	for (; at && (ends[at - 1] > until); at--)
		ends[at] = ends[at - 1];
	ends[at] = until;
}

/* How far a look into the future has come, in `allocated` and in `ends`. */
struct future {
	size_t jobs;
	size_t ends;
};

static msec_t _next_end(struct future future)
{
	return min64((future.jobs < model.allocated_count) ?
			     model.allocated[future.jobs]->ends_by :
			     NEVER,
		     (future.ends < end_count) ? ends[future.ends] : NEVER);
}

/* Lets jobs and reservations end up to `until`, and returns the last end. */
static msec_t _advance(struct future *future, msec_t until)
{
	/* A suspended job can be past the end that Slurm has for it. */
	msec_t last = model.now + RESOLUTION;

	while ((future->jobs < model.allocated_count) &&
	       (model.allocated[future->jobs]->ends_by <= until))
		future->jobs++;
	while ((future->ends < end_count) && (ends[future->ends] <= until))
		future->ends++;
	if (future->jobs)
		last = max64(last, model.allocated[future->jobs - 1]->ends_by);
	return future->ends ? max64(last, ends[future->ends - 1]) : last;
}

static void _plan(const struct job *job)
{
	msec_t horizon = model.now + min64(model.settings.backfill_window,
					   longest_gap - job->limit);
	struct future future = { 0 };
	struct placement placement = { 0 };
	msec_t start = model.now, first_end = _next_end(future);

	for (msec_t batch = FIRST_BATCH;
	     !placement.count && (_next_end(future) <= horizon); batch *= 2) {
		if (_next_end(future) > first_end + batch)
			continue;
		start = _advance(&future, min64(horizon, first_end + batch));
		placement = placement_find(
			job, future_visit(job->tier, future.jobs), start);
	}
	if (placement.count)
		_reserve(job, placement, start);
	future_leave();
}

/* One that is longer than the gap takes no chance from a job that starts now.
 */
static struct job *_next_that_matters(void)
{
	struct job *job;

	do
		job = queue_next();
	while ((job->limit > longest_gap) || !_has_licenses(job->kind));
	return job;
}

static void _take_turn(struct job *job)
{
	enum attempt attempt =
		_could_start(job) ? schedule_try(job) : ATTEMPT_NO_NODES;

	if (attempt == ATTEMPT_NO_NODES)
		_plan(job);
	else if (attempt == ATTEMPT_STARTED)
		future_forget();
	longest_gap = max64(0, reservations_close_at(nodes_open(job->tier)) -
				       model.now);
}

extern void backfill_run(void)
{
	if (!hopeless)
		hopeless = mem_zeroed(model.partition_count, sizeof(*hopeless));
	FOR_EACH(least, hopeless, model.partition_count)
		*least = (struct hopeless){ INT64_MAX, NEVER };
	end_count = 0;
	longest_gap = NEVER;
	future_forget();
	queue_begin_walk(_has_licenses, model.settings.backfill_jobs);
	while (queue_has_ahead(_could_start, longest_gap))
		_take_turn(_next_that_matters());
	reservations_drop();
}
