/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The holders that a pending job could preempt, and which of them it does. */
#ifndef RELEASABLE_CANDIDATES_H
#define RELEASABLE_CANDIDATES_H

#include "core/policy/token_request.h"

/* Slurm's preempt plugin lets the job preempt `holder`. */
extern void request_outranks(struct token_request *request,
			     struct holder *holder, struct rival rival);

/*
 * Adds the holders that Slurm does not offer: an owner's borrowers whatever
 * their rank, and jobs that have checkouts without having asked. Call it last.
 */
extern void request_add_unlisted(struct token_request *request);

/* For a job whose candidates Slurm does not list at all. */
extern void request_add_outranked(struct token_request *request);

/* It still overrides their claims, but preempts none of them. */
extern void request_drop_candidates(struct token_request *request);

/* Whether its candidates would do for a like job, until the ledger changes. */
extern bool request_is_reusable(const struct token_request *request);

/* In place of request_outranks(), if that was last called for `from`. */
extern void request_copy_candidates(struct token_request *request,
				    const struct token_request *from);

/* Whether the holder will be suspended for the job's cores in any case. */
typedef bool loses_cores_t(const struct holder *holder, void *context);

/*
 * After a verdict that needs victims: sets `chosen` on the candidates. Under a
 * limit they must make room there too, so give them ledger_set_limits() first.
 * False, with none chosen, if they cannot.
 */
extern bool request_choose(struct token_request *request,
			   const struct token_list *wants,
			   loses_cores_t *loses_cores, void *context);

/* Protects the candidates that it could take only from an account within its
 * share. */
extern void request_spare_shares(struct token_request *request);

#endif
