/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * When a license server is asked, and what its answer proves: each job's
 * charge, the outside use, and that a job which has stopped or ended has let
 * go.
 */
#ifndef RELEASABLE_LICENSE_SERVER_H
#define RELEASABLE_LICENSE_SERVER_H

#include "core/state/ledger.h"
#include "core/verify/checkouts.h"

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

/* Has the holder's servers asked until they show what it waits for. */
extern void license_server_watch(struct ledger *ledger, struct holder *holder,
				 bool someone_waits);

/* Starts the queries that are due. Call it last in a pass. */
extern void license_server_advance(struct ledger *ledger);

/* Whether each of its servers has been asked since it stopped, or fails. */
extern bool license_server_saw_stop(const struct holder *holder);

/* If an answer since its stop still shows checkouts of it: says so, and spares
 * it for long. */
extern bool license_server_blame(struct ledger *ledger, struct holder *victim);

/* Whatever it has not given back is outside use from now on. */
extern void license_server_give_up(struct ledger *ledger,
				   struct holder *holder);

/* Whether each has just answered, or fails. If not, it will be asked. */
extern bool license_server_is_fresh(struct ledger *ledger,
				    const struct holder *holder);

/* Whether a query of each of its servers has ended since the controller
 * started. */
extern bool license_server_is_heard(const struct holder *holder);

#endif
