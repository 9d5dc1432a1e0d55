/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the controller's hooks on threads that hold none of Slurm's locks. */
#ifndef RELEASABLE_HOOKS_H
#define RELEASABLE_HOOKS_H

#include "common/hook_call.h"
#include "slurm/plugin_state.h"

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

/* Returns at once; the worker gets the run back, for hooks_finish(). */
extern void hooks_run(const struct effect *effect, const struct holder *holder,
		      job_record_t *job);
extern void hooks_finish(struct hook_task *run);

#endif
