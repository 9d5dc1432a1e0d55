/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "forked_tasks.h"

#include <stdatomic.h>
#include <sys/wait.h>

#include "tracker.h"

static atomic_bool are_stopped;

/* 0 before the fork, and once it is reaped: its number may then be another's.
 */
static pid_t _pid(const stepd_step_rec_t *step, uint32_t task)
{
	pid_t pid = step->task ? step->task[task]->pid : 0;
	siginfo_t unused;

	if ((pid <= 1) ||
	    waitid(P_PID, pid, &unused, WEXITED | WNOHANG | WNOWAIT))
		return 0;
	return pid;
}

extern void forked_tasks_signal(const stepd_step_rec_t *step, int signal,
				const pid_t *served, int count)
{
	pid_t pid;

	if (TRACKER_IS_CGROUP ||
	    ((signal != SIGSTOP) && (signal != SIGCONT) && (signal != SIGKILL)))
		return;
	for (uint32_t i = 0; i < step->node_tasks; i++)
		if ((pid = _pid(step, i)) && !node_lists(served, count, pid))
			kill(pid, signal);
	are_stopped = signal == SIGSTOP;
}

extern bool forked_tasks_list_stopped(const stepd_step_rec_t *step,
				      pid_t **pids, int *count)
{
	int found = 0;
	pid_t *list;

	if (!are_stopped)
		return false;
	list = xcalloc(step->node_tasks + 1, sizeof(*list));
	for (uint32_t i = 0; i < step->node_tasks; i++)
		if ((list[found] = _pid(step, i)))
			found++;
	if (!found) {
		xfree(list);
		return false;
	}
	*pids = list;
	*count = found;
	return true;
}
