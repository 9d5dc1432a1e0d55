/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Association and QOS limits on tokens, described to core/ as pools.
 *
 * A job takes room under every limit that counts it, but a limit need not be
 * the same for all of them: a QOS can override it, or scale it by LimitFactor.
 */
#ifndef RELEASABLE_LIMITS_H
#define RELEASABLE_LIMITS_H

#include "core/policy/token_request.h"
#include "slurm/plugin_state.h"

/* Tells core/ the holder's limits. */
extern void limits_read_holder(struct holder *holder, job_record_t *job);

/* The same for a job that Slurm is about to count, with the tokens `held`. */
extern void limits_read_start(struct holder *holder, job_record_t *job,
			      const struct token_list *held);

/* Only the limits of victims and their borrowers are read in each pass. */
extern void limits_read_candidates(const struct token_request *request);
extern void limits_read_for_retries(void);

/* `wants` may lack the GRES of a job that has not been placed. */
extern struct token_list limits_of_pending(job_record_t *job,
					   const struct token_list *wants);

/* What all the candidates that are not protected have under one limit. */
extern int64_t limits_held_by_candidates(const struct token_request *request,
					 struct pool limit);

#endif
