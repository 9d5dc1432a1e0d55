/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * proctrack/linuxproc takes a task for a part of slurmstepd until its exec, so
 * a suspend would miss it. These make up for that, and do nothing under cgroup.
 */
#ifndef RELEASABLE_FORKED_TASKS_H
#define RELEASABLE_FORKED_TASKS_H

#include "node.h"

/* Passes SIGSTOP, SIGCONT and SIGKILL on to the tasks that are not `served`. */
extern void forked_tasks_signal(const stepd_step_rec_t *step, int signal,
				const pid_t *served, int count);

/* False, with nothing set, unless a task is stopped. Free `pids`. */
extern bool forked_tasks_list_stopped(const stepd_step_rec_t *step,
				      pid_t **pids, int *count);

#endif
