/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's callbacks for a job that has been allocated. */
#ifndef RELEASABLE_CALLBACKS_H
#define RELEASABLE_CALLBACKS_H

#include "slurm/plugin_state.h"

extern int on_job_start(job_record_t *job);
extern int on_job_resize(job_record_t *job, node_record_t *node);
extern int on_job_suspend(job_record_t *job, bool by_operator);
extern int on_job_resume(job_record_t *job, bool by_operator);
extern int on_job_end(job_record_t *job);

/* For a job that has asked for no tokens. NULL if it does not run. */
extern struct holder *adopt_for_checkouts(uint32_t job_id,
					  const struct token_list *tokens);

/*
 * Adds the jobs that got tokens with no callback: by scontrol update, or as
 * one license of several. Drops those that lost them all. It looks once a
 * second, and returns whether it has. A pass calls it first, as it also puts
 * right what Slurm has counted anew with no callback.
 */
extern bool find_new_holders(void);

#endif
