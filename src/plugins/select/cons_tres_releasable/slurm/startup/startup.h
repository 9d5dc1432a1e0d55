/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * From a controller's start, reconfigure or takeover to a rebuilt ledger.
 *
 * Slurm calls node_init, loads its jobs, starts gang scheduling, and only then
 * calls reconfigure, where the jobs are whole enough to be read.
 */
#ifndef RELEASABLE_STARTUP_H
#define RELEASABLE_STARTUP_H

#include "slurm/plugin_state.h"

extern void startup_begin(void);

/* Slurm also calls this later, whenever a partition or a node changes. */
extern int startup_reconfigure(void);

/* The job callbacks, while there is no ledger. */
extern int startup_add_job(job_record_t *job);
extern int startup_suspend(job_record_t *job, bool indefinite);
extern int startup_resume(job_record_t *job, bool indefinite);

#endif
