/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the controller's hooks on threads that hold none of Slurm's locks. */
#ifndef RELEASABLE_HOOKS_H
#define RELEASABLE_HOOKS_H

#include "slurm/rpc/hook_task.h"

/* Returns at once; the worker gets the run back, for hooks_finish(). */
extern void hooks_run(const struct effect *effect, const struct holder *holder,
		      job_record_t *job);
extern void hooks_finish(struct hook_task *run);

#endif
