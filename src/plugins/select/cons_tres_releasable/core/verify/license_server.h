/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a license server's answer proves: each job's
 * charge, the outside use, and that a job which has stopped or ended has let
 * go.
 */
#ifndef RELEASABLE_LICENSE_SERVER_H
#define RELEASABLE_LICENSE_SERVER_H

#include "core/state/ledger.h"
#include "core/verify/checkouts.h"

#define FOR_EACH_AT_SERVER(alloc, holder) \
	for (struct token_alloc *alloc = (holder)->allocs, \
				*end_ = alloc ? (alloc + \
						 (holder)->alloc_count) : \
						NULL; \
	     alloc != end_; alloc++) \
		if (alloc->usage->view)

static inline bool license_server_is_past_stop(const struct token_alloc *alloc)
{
	return alloc->usage->view->asked_at >= alloc->at_server.idle_since;
}

/* A victim and a job with a PostCancel to run may yet give their checkouts
 * back. */
static inline bool license_server_may_let_go(const struct holder *holder)
{
	return (holder->saved.phase == PHASE_DRAINING) ||
	       (holder->saved.flags & FLAG_CLEANUP);
}

/* The jobs that run on some node, and are not holders. */
struct other_jobs {
	struct claimant *items;
	size_t count;
	/* Makes the job a holder of `tokens`, if it can be one. */
	struct holder *(*adopt)(uint32_t job_id,
				const struct token_list *tokens);
};

/* The server whose query this is, or NULL if nobody waits for it any more. */
extern struct server *license_server_asked(const struct ledger *ledger,
					   uint32_t request_id);

/* Give every holder its place first. Frees `answer`. */
extern void license_server_answered(struct ledger *ledger,
				    struct server *server,
				    struct server_answer *answer,
				    const struct other_jobs *others);

/* What the state file has, which stands if the server does not answer. */
extern void license_server_restore(struct ledger *ledger,
				   const struct resource *resource,
				   int64_t total, int64_t outside);

/* Whether each of its servers has been asked since it stopped, or fails. */
extern bool license_server_saw_stop(const struct holder *holder);

/* If an answer since its stop still shows checkouts of it: says so, and spares
 * it for long. */
extern bool license_server_blame(struct ledger *ledger, struct holder *victim);

/* Whatever it has not given back is outside use from now on. */
extern void license_server_give_up(struct ledger *ledger,
				   struct holder *holder);

/* Whether a query of each of its servers has ended since the controller
 * started. */
extern bool license_server_is_heard(const struct holder *holder);

/* Its tokens there are no longer in transit. */
extern void license_server_stop_awaiting(struct ledger *ledger,
					 struct holder *holder,
					 struct token_alloc *alloc);

#endif
