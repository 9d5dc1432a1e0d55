/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job, as a bidder for tokens. */
#ifndef RELEASABLE_BIDDER_H
#define RELEASABLE_BIDDER_H

#include "shares.h"

#define BIDDER_MAX_GRES 8

struct bidder {
	job_record_t *job;
	list_t *outranked; /* Slurm's preemption candidates */
	struct bid bid;
	msec_t retry_at;
	bool enlisted;
	size_t holders_passed; /* how far enlisting has come in the ledger */
	bool could_kill; /* some job in `outranked` is to be requeued or
			    cancelled */
	bool is_choice; /* it asks for one license of several */
	struct share_list wants;

	/* Its GRES requests that may be for tokens. */
	gres_state_t *gres[BIDDER_MAX_GRES];
	size_t gres_count;
};

/* Fills `wants` with the job's licenses. */
extern void bidder_open(struct bidder *bidder, job_record_t *job,
			list_t *outranked);
extern void bidder_close(struct bidder *bidder);

/* Tells the bid whom the job outranks. Does its work only once. */
extern void bidder_enlist(struct bidder *bidder);

/* Enlists only if the free tokens are not enough. */
extern struct verdict bidder_judge(struct bidder *bidder);

/* For a job that has been placed: sets `chosen` on the bid's candidates. */
extern void bidder_choose(struct bidder *bidder);

extern bool bidder_takes_whole_nodes(const struct bidder *bidder);

/* Whether an accounting limit stops the job, on whichever nodes it runs. */
extern bool bidder_is_over_a_limit(const struct bidder *bidder);

/* The least that the job would take of a pool if it ran on that node. */
extern int64_t bidder_gres_need(const struct bidder *bidder, struct pool pool);

/* Adds to `wants` the GRES of the nodes that the job was placed on. */
extern void bidder_add_placed_gres(struct bidder *bidder, bitstr_t *nodes);

/* Whether any of `nodes` has the tokens free that the job needs on a node. */
extern bool bidder_gres_fits(const struct bidder *bidder, bitstr_t *nodes);

#endif
