/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's counts of memory, which the plugin reads and never changes for long.
 */
#ifndef RELEASABLE_JOB_MEMORY_H
#define RELEASABLE_JOB_MEMORY_H

#include "slurm/plugin_state.h"

/* For a job that has been placed. */
extern struct memory_list job_memory_of(const job_record_t *job);

/* Does nothing for a holder that has no part in lending memory. */
extern void job_memory_read(struct holder *holder, const job_record_t *job);

extern struct node_memory job_memory_on_node(int32_t node);

/* Call whenever the configuration or the holders have been loaded. */
extern void job_memory_note_config(void);

/* Slurm's own, but they log no error for a job that is on lent memory. */
extern int job_memory_add_job(job_record_t *job);
extern int job_memory_reconfigure(void);

/* Has Slurm renew what scontrol shows, with no node's AllocMem over its size.
 */
extern int job_memory_publish(void);

#endif
