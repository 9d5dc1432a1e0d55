/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A victim's claim on the tokens that it wants back.
 *
 * Victims are taken in their order of resuming, and each adds its claim to its
 * pools' `claimed_ahead`. So the next one sees at once what is left for it.
 */
#ifndef RELEASABLE_CLAIMS_H
#define RELEASABLE_CLAIMS_H

#include "core/state/ledger.h"

/* Whether the job that it was suspended for still has its tokens. */
extern bool claims_is_borrowed(const struct ledger *ledger,
			       const struct holder *victim);

/* Whether a suspended job has first claim on its tokens. */
extern bool claims_has_claim(const struct ledger *ledger,
			     const struct holder *victim);

/* Puts the ledger's `victims` in order, with no claim counted yet. */
extern void claims_begin(struct ledger *ledger);
extern void claims_add(const struct ledger *ledger,
		       const struct holder *victim);

/* Outside a pass: counts the claims of all that resume before `victim`. */
extern void claims_count_ahead_of(struct ledger *ledger,
				  const struct holder *victim);

/* Whether a victim can be charged again, after the claims counted so far. */
extern bool claims_can_return(const struct holder *victim);

/* What keeps a victim from running, apart from its tokens. */
extern enum cause claims_obstacle_in_slurm(const struct holder *victim);

/* The same, tokens included. */
extern enum cause claims_obstacle(const struct ledger *ledger,
				  const struct holder *victim);

#endif
