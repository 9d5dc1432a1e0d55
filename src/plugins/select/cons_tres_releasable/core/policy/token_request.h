/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a pending job may have tokens, and whose. A bid moves nothing. */
#ifndef RELEASABLE_TOKEN_REQUEST_H
#define RELEASABLE_TOKEN_REQUEST_H

#include "core/state/pool_usage.h"

/* A holder that the bidder outranks. */
struct candidate {
	struct holder *holder;
	bool loses_work; /* its PreemptMode is REQUEUE or CANCEL */
	bool loses_cores; /* it will be suspended for the bidder in any case */
	bool is_protected;
	bool chosen;
};

struct token_request {
	struct ledger *ledger;
	uint64_t number;
	enum cause barred; /* why it may take nobody's tokens, if so */
	struct candidate *candidates;
	size_t candidate_count;
	size_t open_count; /* those that are not protected */
	bool awaits_launch; /* a holder will be a candidate once it has launched
			     */
	msec_t protection_ends;
};

struct verdict {
	enum cause refusal; /* CAUSE_NONE if the job may have its tokens */
	bool needs_victims;
};

/* `retry_at` is from the job's record. */
extern void request_open(struct token_request *request, struct ledger *ledger,
			 msec_t retry_at);
extern void request_close(struct token_request *request);

/* The bidder outranks `holder`; `preemptable` if it may also make it a victim.
 */
extern void request_outranks(struct token_request *request,
			     struct holder *holder, bool preemptable,
			     bool loses_work);

/* In place of request_outranks(), if `from` was the last bid that it was called
 * for. */
extern void request_copy_candidates(struct token_request *request,
				    const struct token_request *from);

/* Tokens that Slurm shows as free, but that are not for this bidder. */
extern int64_t request_withheld(struct token_request *request,
				struct pool pool);

/* `wants` are the shares that the job asks for, with their free counts. */
extern struct verdict request_judge(struct token_request *request,
				    const struct token_alloc *wants,
				    size_t want_count);

/* After a verdict that needs victims: sets `chosen` on the candidates. */
extern void request_choose(struct token_request *request,
			   const struct token_alloc *wants, size_t want_count);

/* The job stays pending for `cause`: have it tried again when that may pass. */
extern void request_refused(struct token_request *request, enum cause cause,
			    msec_t retry_at);

#endif
