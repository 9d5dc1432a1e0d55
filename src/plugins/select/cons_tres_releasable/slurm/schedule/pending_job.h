/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pending job, and the tokens that it asks for. */
#ifndef RELEASABLE_PENDING_JOB_H
#define RELEASABLE_PENDING_JOB_H

#include "core/policy/verdict.h"
#include "slurm/plugin_state.h"

#define PENDING_MAX_GRES 8

struct pending_job {
	job_record_t *job;
	list_t *outranked; /* Slurm's preemption candidates */
	struct token_request request;
	bitstr_t *nodes; /* that it may run on */
	bool has_candidates;
	size_t holders_passed; /* in the ledger, while candidates are added */
	bool could_kill; /* some of `outranked` would lose their work */
	enum swap swap; /* why the memory that it would need cannot be lent */

	struct token_list wants;

	/* Its GRES requests that may be for tokens. */
	gres_state_t *gres[PENDING_MAX_GRES];
	size_t gres_count;
};

/* Fills `wants` with the job's licenses. */
extern void pending_open(struct pending_job *pending, job_record_t *job,
			 list_t *outranked, bitstr_t *nodes);
extern void pending_close(struct pending_job *pending);

/* For a job that has been placed: sets `chosen` on the request's candidates. */
extern bool pending_choose(struct pending_job *pending);

extern bool pending_takes_whole_nodes(const struct pending_job *pending);

/* The least that the job would take of a pool if it ran on that node. */
extern int64_t pending_gres_need(const struct pending_job *pending,
				 struct pool pool);

/* The job was placed on `nodes`: adds their GRES to `wants`, and their
 * reservations. */
extern void pending_add_placed_gres(struct pending_job *pending,
				    bitstr_t *nodes);

/* Whether any of `nodes` has the tokens free that the job needs on a node. */
extern bool pending_gres_fits(const struct pending_job *pending,
			      bitstr_t *nodes);

#endif
