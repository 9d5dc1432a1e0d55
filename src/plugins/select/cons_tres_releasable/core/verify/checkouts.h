/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Matches each checkout of a license server's answer to a job, by user and
 * host. Where that leaves several jobs, a pid or a time may tell. A checkout
 * that no job can have is outside use.
 */
#ifndef RELEASABLE_CHECKOUTS_H
#define RELEASABLE_CHECKOUTS_H

#include "core/state/holder.h"
#include "core/state/server_answer.h"

/* A job that may have checkouts. */
struct claimant {
	uint32_t job_id;
	const struct place *place;
	msec_t started_at;
	struct holder *holder; /* NULL if it has no tokens yet */

	/* Set by matching. */
	struct token_alloc *alloc; /* the holder's at this server, or NULL */
	int64_t checked_out;
	bool may_have_more;

	/* Copies, as thousands of holders do not fit the processor's cache. */
	bool is_idle;
	bool is_in_handover;
	bool has_let_go;
	int64_t charge;
	msec_t idle_since;
	const struct pid_list *pids; /* NULL unless they are all known */
};

/* `earlier` is the last answer, as it was matched. It may be empty. */
extern void checkouts_match(struct feature *feature,
			    const struct feature *earlier,
			    const struct resource *resource,
			    struct claimant *claimants, size_t count,
			    msec_t now);

/*
 * The outside use that would be a job's if its user or its host went by another
 * name at the server.
 */
extern int64_t checkouts_like(const struct feature *feature,
			      const struct place *place);

#endif
