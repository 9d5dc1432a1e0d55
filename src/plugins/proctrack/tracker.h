/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's own proctrack/WRAPPED, which the wrapper loads. */
#ifndef RELEASABLE_TRACKER_H
#define RELEASABLE_TRACKER_H

#include "node.h"

/* In the order of the symbols in tracker.c. */
struct tracker {
	int (*create)(stepd_step_rec_t *step);
	int (*add)(stepd_step_rec_t *step, pid_t pid);
	int (*signal)(uint64_t id, int signal);
	int (*destroy)(uint64_t id);
	uint64_t (*find)(pid_t pid);
	bool (*has_pid)(uint64_t id, pid_t pid);
	int (*wait)(uint64_t id);
	int (*get_pids)(uint64_t id, pid_t **pids, int *count);
#if HAVE_WAIT_FOR_ANY_TASK
	int (*wait_for_any_task)(stepd_step_rec_t *step,
				 stepd_step_task_info_t **ended, bool block);
#endif
};

extern struct tracker tracker;

/* Otherwise it is linuxproc, which follows parents and stops by SIGSTOP. */
#define TRACKER_IS_CGROUP (!strcmp(WRAPPED, "cgroup"))

extern bool tracker_load(void);
extern void tracker_unload(void);

/* As get_pids(), but without slurmstepd, which cgroup v2 lists too. */
extern int tracker_list(uint64_t id, pid_t **pids, int *count);

#endif
