/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of a program on the controller, and what it is told. */
#ifndef RELEASABLE_HOOK_TASK_H
#define RELEASABLE_HOOK_TASK_H

#include "common/hook_call.h"
#include "core/verify/hook_run.h"
#include "slurm/plugin_state.h"

#define HOOKS_PATH SLURM_PREFIX "/bin:" HOOK_SYSTEM_PATH

struct hook_task {
	struct hook_call call;
	enum hook hook;
	struct hook_result result;
	struct program_result outcome;
};

/* Fills in what every hook is told about a job. `job` may be NULL. */
extern void hooks_describe_job(struct hook_call *call, const job_record_t *job);

/* Looks up the user and runs the call, as SlurmUser. Blocks. */
extern void hooks_execute(struct hook_call *call,
			  struct program_result *outcome);

#endif
