/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A victim's claim on the tokens that it wants back.
 *
 * Victims are taken in their order of resuming, and each adds its claim to its
 * pools' sums. So the next one sees at once what is left for it.
 */
#ifndef RELEASABLE_CLAIMS_H
#define RELEASABLE_CLAIMS_H

#include "core/state/ledger.h"

enum claim {
	CLAIM_NONE,
	/* It cannot resume yet, so a job that it can suspend may borrow. */
	CLAIM_LATER,
	/* Only a job that outranks it may have its tokens. */
	CLAIM_NOW,
};

extern enum claim claims_of(const struct ledger *ledger,
			    const struct holder *victim);

/* Whether the job that it was suspended for has its tokens, or is about to. */
extern bool claims_is_lent_out(const struct ledger *ledger,
			       const struct holder *victim);

/* Whether it was suspended for a lender, which has yet to take the tokens. */
extern bool claims_awaits_lender(const struct ledger *ledger,
				 const struct holder *victim);

/* Puts the ledger's `victims` in order, with no claim counted yet. */
extern void claims_begin(struct ledger *ledger);

extern void claims_add(const struct ledger *ledger,
		       const struct holder *victim);

/* Outside a pass: counts the claims of all that resume before `victim`. */
extern void claims_count_ahead_of(struct ledger *ledger,
				  const struct holder *victim);

/* What a victim lacks of a pool or a limit, after the claims counted so far. */
extern int64_t claims_shortfall(const struct holder *victim,
				const struct token_alloc *need);

/* Whether it lacks no tokens. */
extern bool claims_can_return(const struct holder *victim);

/* What keeps a victim from running, apart from its tokens. */
extern enum cause claims_obstacle_in_slurm(const struct holder *victim);

/* The same, with memory, tokens and limits. */
extern enum cause claims_obstacle(const struct ledger *ledger,
				  const struct holder *victim);

#endif
