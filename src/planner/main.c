/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One simulation, for `releasable plan`.
 *
 * Usage: releasable-planner JOBS <CLUSTER. It prints the figures as JSON.
 */
#include <stdio.h>

#include "planner/backfill.h"
#include "planner/job_state.h"
#include "planner/lifecycle.h"
#include "planner/nodes.h"
#include "planner/queue.h"
#include "planner/reservations.h"
#include "planner/schedule.h"
#include "planner/setup.h"
#include "planner/tally.h"
#include "planner/worker.h"

static FILE *jobs_file;
static struct job_input upcoming;
static msec_t submit_at;
static msec_t backfill_at = NEVER;

static void _read_upcoming(void)
{
	submit_at = fread(&upcoming, sizeof(upcoming), 1, jobs_file) ?
			    (TIME_ZERO + upcoming.submit) :
			    NEVER;
}

static msec_t _timer_at(void)
{
	return model.timers.count ? model.timers.items[0].key : NEVER;
}

static void _take_timer(void)
{
	uint64_t tie = heap_pop(&model.timers).tie;
	struct job *job = model.jobs[tie / TIMER_COUNT];

	if (!job)
		return;
	if (tie % TIMER_COUNT == TIMER_ELIGIBLE)
		queue_add(job);
	else if (tie % TIMER_COUNT == TIMER_KILLED)
		lifecycle_requeue(job, 0);
	else if (tie % TIMER_COUNT == TIMER_WORKS)
		job_state_end_overhead(job);
	else if (tie % TIMER_COUNT == TIMER_ANSWER)
		worker_answer(job);
	else if (job_is_working(job) && (job_done_at(job) == model.now))
		lifecycle_end(job);
}

/* A cycle of backfill can start a job only if something has changed. */
static void _schedule(void)
{
	msec_t interval = model.settings.backfill_interval;

	model.schedule_at = NEVER;
	schedule_run();
	if (interval && !queue_is_empty() && (backfill_at == NEVER))
		backfill_at = TIME_ZERO + ((model.now - TIME_ZERO) / interval +
					   1) * interval;
}

static void _step(void)
{
	if (_timer_at() <= model.now) {
		_take_timer();
	} else if (submit_at <= model.now) {
		lifecycle_submit(&upcoming);
		_read_upcoming();
	} else if (model.pass_at <= model.now) {
		worker_pass();
	} else if (model.schedule_at <= model.now) {
		_schedule();
	} else {
		backfill_at = NEVER;
		backfill_run();
	}
}

static msec_t _next_moment(void)
{
	return min64(
		min64(_timer_at(), submit_at),
		min64(model.pass_at, min64(model.schedule_at, backfill_at)));
}

int main(int argc, char **argv)
{
	msec_t next;

	if (argc != 2) {
		fprintf(stderr, "this program is run by `releasable plan`\n");
		return 2;
	}
	if (!(jobs_file = fopen(argv[1], "rb"))) {
		perror(argv[1]);
		return 2;
	}
	setup_read(stdin);
	nodes_set_up();
	reservations_set_up();
	placement_set_up();
	tally_set_up();
	APPEND(model.jobs, model.job_count, NULL); /* no job has the id 0 */
	_read_upcoming();
	while ((next = _next_moment()) != NEVER) {
		ledger_set_time(&model.ledger,
				model.now = max64(model.now, next));
		_step();
	}
	FOR_EACH(job, model.jobs, model.job_count)
		if (*job)
			tally_job(*job, false);
	tally_print();
	return 0;
}
