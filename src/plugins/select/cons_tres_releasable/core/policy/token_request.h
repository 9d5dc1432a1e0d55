/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a pending job asks for, and what of the free tokens is not for it. A
 * request moves nothing. */
#ifndef RELEASABLE_TOKEN_REQUEST_H
#define RELEASABLE_TOKEN_REQUEST_H

#include "core/policy/precedence.h"

/* A holder that the job outranks, or that has borrowed from its share. */
struct candidate {
	struct holder *holder;
	bool loses_work; /* its PreemptMode is REQUEUE or CANCEL */
	bool is_protected;
	bool is_reserved; /* and that, by a reservation */
	bool keeps_share; /* or only by its account's share */
	bool is_owed; /* it has borrowed from the job's share */
	bool chosen;
};

struct token_request {
	struct ledger *ledger;
	struct taker taker;
	uint64_t number;
	enum cause barred; /* why it may take nobody's tokens, if so */
	const struct token_list *wants; /* as they were last judged */
	struct token_list at_servers; /* what those come to there */
	struct token_list limits;
	struct memory_list
		memory; /* what it lacks, on the nodes where it does */

	struct candidate *candidates;
	size_t candidate_count;
	size_t open_count; /* those that are not protected */
	bool awaits_launch; /* a holder will be a candidate once launched */
	bool awaits_node; /* or once a node has answered */
	bool meets_reservation; /* its time limit decides on a candidate */
	bool lacks_server; /* nothing verifies a candidate's tokens, so it lends
			      none */
	msec_t protection_ends;
};

extern void request_open(struct token_request *request, struct ledger *ledger,
			 struct taker taker);
extern void request_close(struct token_request *request);

/* The accounting limits that its tokens would count against. Takes them over.
 */
extern void request_set_limits(struct token_request *request,
			       struct token_list *limits);

/* The tokens that it asks for, which must outlast the request. Judging sets
 * them too. */
extern void request_set_wants(struct token_request *request,
			      const struct token_list *wants);

/* Once it has nodes: its memory there, which Slurm counts only if it is
 * allocated. */
extern void request_set_memory(struct token_request *request,
			       const struct memory_list *allocs);

/* Once it has nodes, their reservations may leave it less slack. */
extern void request_set_slack(struct token_request *request, msec_t slack);

/* For Mode=Observe: judge the request as Enforce would. */
extern void request_pretend_to_enforce(struct token_request *request);

/* Tokens that Slurm shows as free, but that are not for this job. */
extern int64_t request_withheld(struct token_request *request,
				struct pool pool);

/* What it lacks of a pool or a limit, unless it preempts somebody. */
extern int64_t request_shortfall(struct token_request *request,
				 const struct tokens *want);

/* The tokens that it asks for, the same at the servers, and then its limits. */
extern const struct tokens *request_need(const struct token_request *request,
					 size_t i);

/* How many of those are no limits. */
extern size_t request_pool_count(const struct token_request *request);

extern struct party request_party(const struct token_request *request);

/* Under Mode=Observe only a trial goes by servers and owners. */
extern bool request_acts_as_stock(const struct token_request *request);

/* The job stays pending for `cause`: have it tried again when that may pass. */
extern void request_refused(struct token_request *request, enum cause cause);

typedef bool may_use_t(int32_t node, void *context);

/*
 * Whether the job must not start on one of the nodes for which `may_use` is
 * true: a question about its last run there would find the new one.
 */
extern bool request_meets_last_run(const struct ledger *ledger, uint32_t job_id,
				   bool was_requeued, may_use_t *may_use,
				   void *context);

#endif
