/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's callbacks for a job that has been allocated. */
#ifndef RELEASABLE_LIFECYCLE_H
#define RELEASABLE_LIFECYCLE_H

#include "controller.h"

extern int lifecycle_start(job_record_t *job);
extern int lifecycle_resize(job_record_t *job, node_record_t *node);
extern int lifecycle_suspend(job_record_t *job, bool by_operator);
extern int lifecycle_resume(job_record_t *job, bool by_operator);
extern int lifecycle_end(job_record_t *job);

/*
 * Adds the jobs that got tokens with no callback: by scontrol update, or as
 * one license of several. Drops those that lost them all.
 */
extern void lifecycle_find_new_holders(void);

#endif
