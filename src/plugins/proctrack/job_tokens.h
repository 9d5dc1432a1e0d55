/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which releasable tokens a step's job has. Its record on the controller says;
 * a step knows only what the job asked for, which has to do without an answer.
 */
#ifndef RELEASABLE_JOB_TOKENS_H
#define RELEASABLE_JOB_TOKENS_H

#include "node.h"

#include "common/record.h"

/* `job` points into the result, which the caller frees; both may be NULL. */
extern job_info_msg_t *job_tokens_ask(const stepd_step_rec_t *step,
				      struct record *record, job_info_t **job);

extern int64_t job_tokens_count(const struct record *record,
				const struct resource *resource);

/* Asks the controller. */
extern bool job_tokens_exist(const stepd_step_rec_t *step,
			     const struct config *config);

/* Asks nobody. On a node that has no releasable.conf, any license counts. */
extern bool job_tokens_were_requested(const stepd_step_rec_t *step,
				      const struct config *config);

#endif
