/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/worker.h"

#include <stdatomic.h>
#include <sys/prctl.h>

#include "core/handover/answers.h"
#include "core/handover/pass.h"
#include "slurm/actions.h"
#include "slurm/bookkeeping.h"
#include "slurm/job/callbacks.h"
#include "slurm/job/server_reply.h"
#include "slurm/job/comment.h"
#include "slurm/job/job_info.h"
#include "slurm/job/job_steps.h"
#include "slurm/job/victim_nodes.h"
#include "slurm/log/status_file.h"
#include "slurm/replies.h"
#include "slurm/rpc/hooks.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/schedule/owner_queue.h"
#include "slurm/startup/recovery.h"
#include "slurm/startup/shutdown.h"
#include "slurm/tres/allocs.h"

/* More passes follow at once, but others get Slurm's locks in between. */
#define LONGEST_TURN 2

/* Slurm tells a plugin neither that it is in control, nor that it stops. */
#define CONTROL_POLL 40

static const slurmctld_lock_t locks = {
	.conf = READ_LOCK,
	.job = WRITE_LOCK,
	.node = WRITE_LOCK,
	.part = READ_LOCK,
	.fed = READ_LOCK,
};

static atomic_bool stopping;

static void _take_memory(const struct reply *reply)
{
	struct memory_list reports = { 0 };

	for (size_t i = 0; i < reply->memory.count; i++) {
		const struct memory_report *report = &reply->memory.items[i];
		const node_record_t *node = find_node_record2(report->node);

		if (node)
			APPEND(reports.items, reports.count,
			       (struct memory_alloc){ node->index, 0,
						      report->swap,
						      report->resident });
		free(report->node);
	}
	if (reply->memory.were_asked_for)
		answers_with_memory(&ledger, reply->job_id, reply->request_id,
				    reply->seen, &reports);
	free(reports.items);
	free(reply->memory.items);
}

static void _take_steps(const struct reply *reply)
{
	_take_memory(reply);
	answers_with_pids(&ledger, reply->job_id, reply->request_id,
			  reply->seen, reply->pids);
	answers_from_steps(&ledger, reply->job_id, reply->request_id,
			   reply->seen);
}

static void _read_replies(void)
{
	size_t count;
	struct reply *replies = replies_take(&count);

	for (struct reply *reply = replies; count--; reply++) {
		if (reply->kind == REPLY_FROM_HOOK)
			hooks_finish(reply->hook);
		else if (reply->kind == REPLY_FROM_SERVER)
			server_reply_take(reply);
		else if (reply->kind == REPLY_FROM_NODE)
			answers_from_node(&ledger, reply->job_id,
					  reply->request_id, reply->seen);
		else
			_take_steps(reply);
	}
	free(replies);
}

static void _renew_marks(void)
{
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		job_record_t *job = find_job_record(holder->job_id);

		if (!job || (holder->saved.phase == PHASE_ENDED))
			continue;
		/* Slurm takes a batch job that no node reports for lost. */
		if (holder_is_unlaunched(holder))
			job->time_last_active = time(NULL);
		/* Any scontrol update of a job clears its Reason. */
		comment_set_reason(holder, job);
	}
}

static void _follow_clock(void)
{
	msec_t step = clock_follow_step();

	if (!step)
		return;
	info("releasable: the clock has stepped by %" PRId64 " s", step / 1000);
	comment_shift_times(step);
	ledger_do(&ledger, EFFECT_SAVE_STATE_FILE, NULL);
}

static void _pass(void)
{
	ledger_enter();
	_follow_clock();
	if (find_new_holders())
		_renew_marks();
	job_info_read_all();
	_read_replies();
	actions_flush();
	pass_run(&ledger);
	recovery_advance();
	owner_queue_look();
	actions_flush();
	job_steps_apply_bars();
	victim_nodes_update();
	status_file_save_if_due();
}

static void _take_turn(void)
{
	msec_t began, cpu_before;

	lock_slurmctld(locks);
	began = clock_now();
	cpu_before = clock_thread_cpu();
	if (!ledger_is_ready || !is_in_control()) {
		unlock_slurmctld(locks);
		usleep(1000 * CONTROL_POLL);
		return;
	}
	do
		_pass();
	while ((ledger.wake_at <= ledger.now) &&
	       (clock_now() < began + LONGEST_TURN));
	debug2("releasable: held Slurm's locks for %" PRId64 " ms, %" PRId64
	       " of them on a CPU",
	       clock_now() - began, clock_thread_cpu() - cpu_before);
	/* What this turn's own callbacks asked for is in `wake_at` already. */
	replies_set_next_pass(ledger.config.resource_count ?
				      max64(ledger.wake_at, clock_now() + 1) :
				      NEVER);
	unlock_slurmctld(locks);
}

/* The next controller must hear of a job that has only just left its nodes. */
static void _hand_control_over(void)
{
	lock_slurmctld(locks);
	if (ledger_is_ready && ledger.config.resource_count) {
		shutdown_begin();
		owner_queue_lower();
		ledger_enter();
		job_info_read_all();
		ledger_leave();
	}
	unlock_slurmctld(locks);
}

/* After a reconfigure that failed, Slurm starts gang scheduling last. */
static void _take_control_back(void)
{
	sleep(1);
	lock_slurmctld(locks);
	if (is_in_control() && shutdown_has_begun()) {
		/* From 25.11 it has also charged every job a second time. */
		allocs_recount_licenses();
		shutdown_undo();
	}
	unlock_slurmctld(locks);
}

static void *_work(void *unused)
{
	bool had_control = false;

	(void) unused;
	prctl(PR_SET_NAME, "releasable");
	while (!stopping) {
		if (!is_in_control()) {
			if (had_control)
				_hand_control_over();
			had_control = false;
			usleep(1000 * CONTROL_POLL);
			continue;
		}
		had_control = true;
		if (shutdown_has_begun())
			_take_control_back();
		else if (replies_wait(CONTROL_POLL) || clock_has_stepped())
			_take_turn();
	}
	return NULL;
}

extern void worker_start(void)
{
	static bool started;

	if (!started && !(started = replies_open() &&
				    thread_pool_start_thread(_work, NULL)))
		fatal("releasable: cannot start the worker thread");
	replies_wake_worker(0);
}

extern void worker_stop(void)
{
	stopping = true;
}
