/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a pending job may have tokens, and whose. A request moves nothing. */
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

struct verdict {
	enum cause refusal; /* CAUSE_NONE if the job may have its tokens */
	bool needs_victims;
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

/* Once it has nodes, their reservations may leave it less slack. */
extern void request_set_slack(struct token_request *request, msec_t slack);

/* For Mode=Observe: judge the request as Enforce would. */
extern void request_pretend_to_enforce(struct token_request *request);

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

/* Tokens that Slurm shows as free, but that are not for this job. */
extern int64_t request_withheld(struct token_request *request,
				struct pool pool);

/* `wants` are the tokens that the job asks for, with their pools' counts. */
extern struct verdict request_judge(struct token_request *request,
				    const struct token_list *wants);

/* The same where Slurm will pick one of `wants`, knowing nothing of ours. */
extern struct verdict request_judge_choice(struct token_request *request,
					   const struct token_list *wants);

/* What Slurm's own test should take the job to ask for of a license. */
extern int64_t request_count_to_show(struct token_request *request,
				     const struct tokens *want,
				     struct verdict verdict);

/* Whether a refusal leaves Slurm's own reclaim_licenses its way. */
extern bool request_leaves_it_to_slurm(const struct token_request *request,
				       enum cause refusal);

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
