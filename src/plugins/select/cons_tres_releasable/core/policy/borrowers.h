/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whom a victim could suspend to get its tokens back.
 *
 * Jobs may run on a victim's surplus, because the victim can suspend them. Each
 * pass notes in every victim's outlook whether that would let it resume.
 */
#ifndef RELEASABLE_BORROWERS_H
#define RELEASABLE_BORROWERS_H

#include "core/state/ledger.h"

/* Jobs that started or resumed before this moment are nobody's borrowers. */
extern msec_t borrowers_earliest(struct ledger *ledger);

/* Lists the ledger's `newcomers`. Call it after claims_begin(). */
extern void borrowers_begin(struct ledger *ledger);

/* A victim has been charged again, perhaps for the tokens of other victims. */
extern void borrowers_note_resume(struct ledger *ledger, struct holder *holder);

enum prospect {
	PROSPECT_BLOCKED,
	PROSPECT_SOON, /* it need suspend nobody, or not yet */
	PROSPECT_RECLAIM_LATER, /* other tokens that it needs are on their way
				 */
	PROSPECT_RECLAIM,
};

/* Sets the victim's outlook, given the claims that are counted so far. */
extern enum prospect borrowers_survey(struct ledger *ledger,
				      struct holder *victim);

/* Right after a prospect to reclaim: as few borrowers as will do. free()
 * `items`. */
extern struct holder_list borrowers_choose(const struct ledger *ledger,
					   const struct holder *victim);

#endif
