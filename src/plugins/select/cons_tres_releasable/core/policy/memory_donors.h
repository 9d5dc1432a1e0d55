/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whose memory a pending job may have. Like cores, memory moves by rank alone,
 * and the job gets only what it lacks, so nobody borrows the rest.
 */
#ifndef RELEASABLE_MEMORY_DONORS_H
#define RELEASABLE_MEMORY_DONORS_H

#include "core/policy/token_request.h"

/* Why a job's memory cannot go to swap; SWAP_NOT_ASKED if nothing is known. */
extern enum swap donors_obstacle(const struct ledger *ledger,
				 const struct holder *holder);

/* Those that precedence lets it have, obstacle or not. free() `items`. */
extern struct holder_list donors_list(const struct token_request *request);

/* What the job can expect of a donor on that node. */
extern int64_t donors_give(const struct ledger *ledger,
			   const struct holder *donor, int32_t node);

/* The same, and 0 if the candidate is no donor. */
extern int64_t donors_candidate_gives(const struct token_request *request,
				      const struct candidate *candidate,
				      int32_t node);

/* What it lacks on one of its short nodes unless it suspends somebody. */
extern int64_t donors_shortfall(const struct token_request *request,
				const struct memory_alloc *lack);

extern bool donors_suffice(const struct token_request *request);

/* Of the suspended and the chosen, as few as will do. free() `items`. */
extern struct holder_list donors_choose(const struct token_request *request);

#endif
