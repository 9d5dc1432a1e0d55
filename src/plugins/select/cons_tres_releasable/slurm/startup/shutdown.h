/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A shutdown or reconfigure frees the lists of gang scheduling, and only then
 * waits for Slurm's agents. One that finishes a completing job from then on
 * crashes slurmctld. Sites turn GANG on for this plugin, so we keep such jobs
 * completing, as a running EpilogSlurmctld would. Slurm does not save that
 * mark, and the next controller finishes them.
 *
 * All but shutdown_has_begun() need the job write lock.
 */
#ifndef RELEASABLE_SHUTDOWN_H
#define RELEASABLE_SHUTDOWN_H

#include "slurm/plugin_state.h"

extern void shutdown_begin(void);
extern bool shutdown_has_begun(void);

/* For a job that ends. Does nothing before shutdown_begin(). */
extern void shutdown_defer_cleanup(job_record_t *job);

/* The reconfigure has failed, and this controller goes on. */
extern void shutdown_undo(void);

/* Slurm is loading its jobs anew. */
extern void shutdown_forget(void);

#endif
