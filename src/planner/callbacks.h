/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the plugin does when Slurm calls it about a job that has nodes. */
#ifndef RELEASABLE_PLANNER_CALLBACKS_H
#define RELEASABLE_PLANNER_CALLBACKS_H

#include "planner/model.h"

/* A job's releasable tokens; of GRES, those on `parts`. free() `items`. */
extern struct token_list callbacks_tokens(const struct job *job,
					  const struct part *parts,
					  size_t part_count);

/* Hands core/ the present facts of a holder. */
extern void callbacks_read(struct job *job);

/* Carries out core/'s bookkeeping effects. */
extern void callbacks_keep_books(void);

/* These change the job's state too, as far as the plugin lets them. */
extern void callbacks_begin(struct job *job);
extern bool callbacks_suspend(struct job *job);
extern bool callbacks_resume(struct job *job);

/* After job_state_release(). */
extern void callbacks_end(struct job *job, bool is_done);

#endif
