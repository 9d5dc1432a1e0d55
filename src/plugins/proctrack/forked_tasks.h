/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * proctrack/linuxproc takes a task for a part of slurmstepd until its exec, so
 * a suspend would miss it. These make up for that. `step` may be NULL.
 */
#ifndef RELEASABLE_FORKED_TASKS_H
#define RELEASABLE_FORKED_TASKS_H

#include "node.h"

/* Passes SIGSTOP, SIGCONT and SIGKILL on to the step's tasks. */
extern void forked_tasks_signal(const stepd_step_rec_t *step, int signal);

/* False, with nothing set, unless a task is stopped. The caller frees `pids`.
 */
extern bool forked_tasks_list_stopped(const stepd_step_rec_t *step,
				      pid_t **pids, int *count);

#endif
