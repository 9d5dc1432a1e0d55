/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells core/ which nodes Slurm takes a job off, and how those nodes are. */
#ifndef RELEASABLE_JOB_NODES_H
#define RELEASABLE_JOB_NODES_H

#include "slurm/plugin_state.h"

extern struct node_status job_nodes_status(const char *name, uint32_t job_id);

/* Call while the job ends: Slurm is about to forget its steps. */
extern void job_nodes_note_steps(struct holder *holder, job_record_t *job);

/* For a job that ends or is completing. A DOWN node can be resumed unheard. */
extern void job_nodes_note_down(struct holder *holder, const job_record_t *job);

/* The job goes on without `node`. */
extern void job_nodes_lose(struct holder *holder, job_record_t *job,
			   const node_record_t *node);

/* Slurm has let the job go. `job` is NULL if it has also purged it. */
extern void job_nodes_leave(struct holder *holder, const job_record_t *job);

/* Brings the status of the holder's unconfirmed nodes up to date. */
extern void job_nodes_read(struct holder *holder);

#endif
