/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "signals.h"

#include <sys/prctl.h>

#include "src/interfaces/cgroup.h"

#include "forked_tasks.h"
#include "slurm_commands.h"
#include "tracker.h"

#define REQUEST_POLL_USEC 2000

/* Each round stops what the one before it forked. */
#define MOST_ROUNDS 8

struct pid_list {
	pid_t *pids;
	int count;
};

static struct pid_list _list(const stepd_step_rec_t *step)
{
	struct pid_list list;

	tracker_list(step->cont_id, &list.pids, &list.count);
	return list;
}

static void _kill_each(struct pid_list list, int signal)
{
	for (int i = 0; i < list.count; i++)
		if (list.pids[i] > 1) /* 0 is one outside our pid namespace */
			kill(list.pids[i], signal);
}

extern int signals_send(const stepd_step_rec_t *step, int signal)
{
	int rc;

	/* A task that is killed first could lose its children to init. */
	if (signal != SIGKILL)
		forked_tasks_signal(step, signal, NULL, 0);
	rc = tracker.signal(step->cont_id, signal);
	if (signal == SIGKILL)
		forked_tasks_signal(step, signal, NULL, 0);
	return rc;
}

static int _thaw(void)
{
	return TRACKER_IS_CGROUP ? cgroup_g_step_resume() : SLURM_SUCCESS;
}

static bool _has_newcomer(struct pid_list now, struct pid_list before)
{
	for (int i = 0; i < now.count; i++)
		if (!node_lists(before.pids, before.count, now.pids[i]))
			return true;
	return false;
}

/* linuxproc misses a child that is forked between its look and its signal. */
static int _stop(const stepd_step_rec_t *step)
{
	struct pid_list before = { 0 };
	bool is_done = false;

	if (TRACKER_IS_CGROUP)
		return signals_send(step, SIGSTOP);
	forked_tasks_signal(step, SIGSTOP, NULL, 0);
	for (int round = 0; !is_done && (round < MOST_ROUNDS); round++) {
		struct pid_list now = _list(step);

		_kill_each(now, SIGSTOP);
		is_done = !_has_newcomer(now, before);
		xfree(before.pids);
		before = now;
	}
	xfree(before.pids);
	return SLURM_SUCCESS;
}

/* Returns whether a stopped step had such a command, and so runs again. */
static bool _finish_requests(const stepd_step_rec_t *step, msec_t deadline)
{
	struct pid_list list = _list(step);
	bool had_any;

	list.count = slurm_commands_in_request(list.pids, list.count);
	if ((had_any = list.count)) {
		_kill_each(list, SIGCONT);
		_thaw();
	}
	while (list.count && (node_now() < deadline)) {
		usleep(REQUEST_POLL_USEC);
		list.count = slurm_commands_in_request(list.pids, list.count);
	}
	xfree(list.pids);
	return had_any;
}

/* Only a look at a stopped command cannot be overtaken by its next request. */
static int _stop_between_requests(const stepd_step_rec_t *step)
{
	msec_t deadline = node_now() + SECONDS(slurm_conf.msg_timeout);
	int rc;

	do {
		rc = _stop(step);
	} while ((node_now() < deadline) && _finish_requests(step, deadline));
	return rc;
}

/* proctrack/cgroup thaws a step first, and so lets it run on lent tokens. */
static int _kill_frozen(const stepd_step_rec_t *step)
{
	struct pid_list list = _list(step);

	_kill_each(list, SIGKILL);
	xfree(list.pids);
	return signals_send(step, SIGKILL);
}

extern int signals_send_to_all(const stepd_step_rec_t *step, int signal)
{
	struct pid_list list;

	if (signal == SIGSTOP)
		return _stop_between_requests(step);
	if ((signal == SIGKILL) && TRACKER_IS_CGROUP)
		return _kill_frozen(step);
	if ((signal != SIGTSTP) && (signal != SIGCONT))
		return signals_send(step, signal);

	list = _list(step);
	_kill_each(list, signal);
	forked_tasks_signal(step, signal, list.pids, list.count);
	xfree(list.pids);
	return (signal == SIGCONT) ? _thaw() : SLURM_SUCCESS;
}

extern void signals_keep_orphans(const stepd_step_rec_t *step)
{
	/* The extern step reaps only its one task. */
	if (!TRACKER_IS_CGROUP && (step->step_id.step_id != SLURM_EXTERN_CONT))
		prctl(PR_SET_CHILD_SUBREAPER, 1);
}
