/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "worker.h"

#include <sys/prctl.h>

#include "actions.h"
#include "comment.h"
#include "facts.h"
#include "lane.h"
#include "lifecycle.h"
#include "recovery.h"

/* More passes follow at once, but others get Slurm's locks in between. */
#define LONGEST_TURN 2
#define SCAN_INTERVAL SECONDS(1)
#define STANDBY_POLL 50

struct letter {
	uint32_t job_id;
	uint32_t ticket;
	unsigned seen;
	struct hook_run *hook; /* NULL for an answer from the nodes */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct letter *mailbox;
static size_t letter_count;
static msec_t next_pass = NEVER;
static bool started, stopping;

static msec_t next_scan; /* under the job write lock */

/* False on a standby controller, and from the start of a shutdown. */
static bool _is_in_control(void)
{
	return !slurmctld_config.shutdown_time &&
	       slurmctld_config.thread_id_save;
}

static void _read_mail(void)
{
	struct letter *letters;
	size_t count;

	pthread_mutex_lock(&mutex);
	letters = mailbox;
	count = letter_count;
	mailbox = NULL;
	letter_count = 0;
	pthread_mutex_unlock(&mutex);

	for (size_t i = 0; i < count; i++) {
		if (letters[i].hook)
			hooks_finish(letters[i].hook);
		else
			machine_nodes_answered(&ledger, letters[i].job_id,
					       letters[i].ticket,
					       letters[i].seen);
	}
	free(letters);
}

static void _renew_marks(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		job_record_t *job = find_job_record(holder->job_id);

		if (!job || (holder->story.phase == PHASE_ENDED))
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
		lifecycle_find_new_holders();
		_renew_marks();
	}
	facts_read_all();
	_read_mail();
	actions_flush();
	machine_advance(&ledger);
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
		next = most(ledger.wake_at, clock_now() + 1);
		if (!ledger.config.resource_count && !ledger.recovering)
			next = NEVER;
		debug2("releasable: held Slurm's locks for %" PRId64
		       " ms, %" PRId64 " of them on a CPU",
		       clock_now() - began, clock_thread_cpu() - cpu_before);
	}
	/* What this turn's own callbacks asked for is in `next` already. */
	pthread_mutex_lock(&mutex);
	next_pass =
		letter_count && (next != NEVER) && _is_in_control() ? 0 : next;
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
			next_pass = least(next_pass, next);
		}
	}
	pthread_mutex_unlock(&mutex);
	return NULL;
}

extern void worker_start(void)
{
	pthread_mutex_lock(&mutex);
	if (!started && !(started = lane_start_thread(_work, NULL)))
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

static void _post(struct letter letter)
{
	pthread_mutex_lock(&mutex);
	APPEND(mailbox, letter_count, letter);
	pthread_mutex_unlock(&mutex);
	worker_wake(0);
}

extern void worker_post_answer(uint32_t job_id, uint32_t ticket, unsigned seen)
{
	_post((struct letter){
		.job_id = job_id, .ticket = ticket, .seen = seen });
}

extern void worker_post_hook(struct hook_run *run)
{
	_post((struct letter){ .hook = run });
}
