/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "stepmgr.h"

#include "src/slurmd/slurmstepd/slurmstepd.h"

#include "common/queued_steps.h"
#include "common/step_report.h"
#include "job_tokens.h"

/* slurmd loads the wrapper too, and has neither. */
#pragma weak job_step_ptr
#pragma weak stepmgr_mutex

#define TICK_USEC 100000

/* stepmgr_mutex guards all of these, and the job. */
static bool is_barred; /* and so a thread watches the bar */
static bool is_suspended;
static bool has_ended;
static msec_t barred_until;
static time_t counted_until; /* the clocks allow for the suspension so far */
static uint32_t next_step_id;

/*
 * Slurm refuses a suspended job's srun, which then sleeps for a minute or more.
 * It queues one, and can wake it, if the job has had no step yet and a node
 * does not respond. So the job is made to look like that where the release
 * allows.
 */
static void _set_bar(job_record_t *job, bool bars)
{
	int first = 0;
	node_record_t *node = next_node_bitmap(job->node_bitmap, &first);

	is_barred = bars;
	if (QUEUED_STEPS_ARE_NUMBERED) {
		job->job_state &= ~JOB_STATE_BASE;
		job->job_state |= bars ? JOB_SUSPENDED : JOB_RUNNING;
	} else if (bars) {
		next_step_id = job->next_step_id;
		job->next_step_id = 0;
		node->node_state |= NODE_STATE_NO_RESPOND;
	} else {
		job->next_step_id = next_step_id;
		node->node_state &= ~NODE_STATE_NO_RESPOND;
	}
}

/* Slurm ends a step at its own time limit, and creates none after the job's. */
static void _count_suspension(job_record_t *job)
{
	time_t now = time(NULL), passed = MAX(now - counted_until, 0);
	step_record_t *step;

	counted_until = now;
	if (!is_suspended)
		return;
	job->end_time += passed;
	FOR_EACH(step, job->step_list)
		if (step->state == JOB_RUNNING)
			step->tot_sus_time += passed;
}

static void _advance(job_record_t *job)
{
	_count_suspension(job);
	if (!is_barred || is_suspended || (node_now() < barred_until))
		return;
	_set_bar(job, false);
	queued_steps_wake(job);
}

static void *_watch(void *unused)
{
	bool goes_on = true;

	while (goes_on) {
		usleep(TICK_USEC);
		pthread_mutex_lock(&stepmgr_mutex);
		if (!has_ended)
			_advance(job_step_ptr);
		goes_on = is_barred && !has_ended;
		pthread_mutex_unlock(&stepmgr_mutex);
	}
	return unused;
}

static void _bar(bool suspends)
{
	pthread_t thread;

	pthread_mutex_lock(&stepmgr_mutex);
	if (job_step_ptr && !has_ended) {
		_count_suspension(job_step_ptr);
		is_suspended |= suspends;
		barred_until = node_now() + BAR_STEPS_TIME;
		if (!is_barred) {
			if (pthread_create(&thread, NULL, _watch, NULL))
				fatal("releasable: cannot start a thread");
			pthread_detach(thread);
			_set_bar(job_step_ptr, true);
		}
	}
	pthread_mutex_unlock(&stepmgr_mutex);
}

extern void stepmgr_bar_briefly(void)
{
	_bar(false);
}

extern void stepmgr_suspend(void)
{
	_bar(true);
}

/* The suspend may have reached this node late. 0 without an answer. */
static time_t _ask_end_time(const stepd_step_rec_t *step)
{
	struct record record;
	job_info_t *job;
	job_info_msg_t *answer = job_tokens_ask(step, &record, &job);
	time_t end_time = job ? job->end_time : 0;

	slurm_free_job_info_msg(answer);
	return end_time;
}

extern void stepmgr_resume(const stepd_step_rec_t *step)
{
	time_t end_time;

	/* Only the thread that holds Slurm's suspend_mutex writes it. */
	if (!is_suspended)
		return;
	end_time = _ask_end_time(step);
	pthread_mutex_lock(&stepmgr_mutex);
	if (!has_ended) {
		_count_suspension(job_step_ptr);
		job_step_ptr->end_time = MAX(job_step_ptr->end_time, end_time);
	}
	is_suspended = false;
	barred_until = 0;
	pthread_mutex_unlock(&stepmgr_mutex);
}

extern void stepmgr_end(void)
{
	pthread_mutex_lock(&stepmgr_mutex);
	has_ended = true;
	pthread_mutex_unlock(&stepmgr_mutex);
}
