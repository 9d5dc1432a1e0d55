/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/worker.h"

#include <sys/prctl.h>

#include "slurm/actions.h"
#include "slurm/job/comment.h"
#include "slurm/job/job_info.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/job/callbacks.h"
#include "slurm/startup/recovery.h"

/* More passes follow at once, but others get Slurm's locks in between. */
#define LONGEST_TURN 2
#define SCAN_INTERVAL SECONDS(1)
#define STANDBY_POLL 50

struct reply {
	uint32_t job_id;
	uint32_t request_id;
	unsigned seen;
	struct hook_task *hook; /* NULL for an answer from the nodes */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct reply *replies;
static size_t reply_count;
static msec_t next_pass = NEVER;
static bool started, stopping;

static msec_t next_scan; /* under the job write lock */

/* False on a standby controller, and from the start of a shutdown. */
static bool _is_in_control(void)
{
	return !slurmctld_config.shutdown_time &&
	       slurmctld_config.thread_id_save;
}

static void _read_replies(void)
{
	struct reply *taken;
	size_t count;

	pthread_mutex_lock(&mutex);
	taken = replies;
	count = reply_count;
	replies = NULL;
	reply_count = 0;
	pthread_mutex_unlock(&mutex);

	for (size_t i = 0; i < count; i++) {
		if (taken[i].hook)
			hooks_finish(taken[i].hook);
		else
			handover_nodes_answered(&ledger, taken[i].job_id,
						taken[i].request_id,
						taken[i].seen);
	}
	free(taken);
}

static void _renew_marks(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		job_record_t *job = find_job_record(holder->job_id);

		if (!job || (holder->saved.phase == PHASE_ENDED))
			continue;
		/* Slurm would take a batch job that no node reports for lost.
		 */
		if (holder_is_unlaunched(holder))
			job->time_last_active = time(NULL);
		/* Any scontrol update of a job clears its Reason. */
		comment_set_reason(holder, job);
	}
}

static void _pass(void)
{
	ledger_enter();
	if (ledger.now >= next_scan) {
		next_scan = ledger.now + SCAN_INTERVAL;
		find_new_holders();
		_renew_marks();
	}
	job_info_read_all();
	_read_replies();
	actions_flush();
	handover_advance(&ledger);
	recovery_advance();
	actions_flush();
}

/* Returns when the next turn is due. */
static msec_t _take_turn(void)
{
	slurmctld_lock_t locks = {
		.conf = READ_LOCK,
		.job = WRITE_LOCK,
		.node = WRITE_LOCK,
		.part = READ_LOCK,
		.fed = READ_LOCK,
	};
	msec_t began, cpu_before, next = clock_now() + STANDBY_POLL;

	if (!_is_in_control())
		return next;

	lock_slurmctld(locks);
	began = clock_now();
	cpu_before = clock_thread_cpu();
	if (_is_in_control() && ledger_is_ready) {
		do
			_pass();
		while ((ledger.wake_at <= ledger.now) &&
		       (clock_now() < began + LONGEST_TURN));
		next = max64(ledger.wake_at, clock_now() + 1);
		if (!ledger.config.resource_count && !ledger.recovering)
			next = NEVER;
		debug2("releasable: held Slurm's locks for %" PRId64
		       " ms, %" PRId64 " of them on a CPU",
		       clock_now() - began, clock_thread_cpu() - cpu_before);
	}
	/* What this turn's own callbacks asked for is in `next` already. */
	pthread_mutex_lock(&mutex);
	next_pass =
		reply_count && (next != NEVER) && _is_in_control() ? 0 : next;
	pthread_mutex_unlock(&mutex);
	unlock_slurmctld(locks);
	return NEVER;
}

static void *_work(void *unused)
{
	(void) unused;
	prctl(PR_SET_NAME, "releasable");

	pthread_mutex_lock(&mutex);
	while (!stopping) {
		struct timespec until = {
			.tv_sec = next_pass / 1000,
			.tv_nsec = (next_pass % 1000) * 1000000,
		};
		msec_t next;

		if (next_pass == NEVER) {
			pthread_cond_wait(&changed, &mutex);
		} else if (next_pass > clock_now()) {
			pthread_cond_timedwait(&changed, &mutex, &until);
		} else {
			next_pass = NEVER;
			pthread_mutex_unlock(&mutex);
			next = _take_turn();
			pthread_mutex_lock(&mutex);
			next_pass = min64(next_pass, next);
		}
	}
	pthread_mutex_unlock(&mutex);
	return NULL;
}

extern void worker_start(void)
{
	pthread_mutex_lock(&mutex);
	if (!started && !(started = thread_pool_start_thread(_work, NULL)))
		fatal("releasable: cannot start the worker thread");
	pthread_mutex_unlock(&mutex);
	worker_wake(0);
}

extern void worker_stop(void)
{
	pthread_mutex_lock(&mutex);
	stopping = true;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&mutex);
}

extern void worker_wake(msec_t moment)
{
	pthread_mutex_lock(&mutex);
	if (moment < next_pass) {
		next_pass = moment;
		pthread_cond_signal(&changed);
	}
	pthread_mutex_unlock(&mutex);
}

extern void worker_scan_soon(void)
{
	next_scan = 0;
	ledger.wake_at = 0;
}

static void _post(struct reply reply)
{
	pthread_mutex_lock(&mutex);
	APPEND(replies, reply_count, reply);
	pthread_mutex_unlock(&mutex);
	worker_wake(0);
}

extern void worker_post_answer(uint32_t job_id, uint32_t request_id,
			       unsigned seen)
{
	_post((struct reply){
		.job_id = job_id, .request_id = request_id, .seen = seen });
}

extern void worker_post_hook(struct hook_task *run)
{
	_post((struct reply){ .hook = run });
}
