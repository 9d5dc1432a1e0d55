/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts each kind of event into words. docs/formats.md lists them. */
#ifndef RELEASABLE_EVENTS_H
#define RELEASABLE_EVENTS_H

#include "slurm/schedule/pending_job.h"
#include "slurm/rpc/hook_task.h"

extern void events_phase(const struct effect *effect,
			 const struct holder *holder, job_record_t *job);
extern void events_memory(const struct effect *effect,
			  const struct holder *holder, job_record_t *job);
extern void events_hook(const struct hook_task *run);
extern void events_observed(const struct pending_job *pending);
extern void events_shares(const struct resource *resource);
extern void events_loaded(void);

#endif
