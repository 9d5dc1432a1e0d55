/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A victim suspends its borrowers, and so becomes their lender.
 *
 * The lender stays uncharged until they have stopped, and then resumes as any
 * victim does. They keep off the tokens meanwhile, but not for ever.
 */
#ifndef RELEASABLE_RECLAIM_H
#define RELEASABLE_RECLAIM_H

#include "core/policy/borrowers.h"

/* Whether the time has come, given that the prospect is to reclaim. */
extern bool reclaim_is_due(struct ledger *ledger, struct holder *lender,
			   enum prospect prospect);

extern void reclaim_tokens(struct ledger *ledger, struct holder *lender);

/* After a new answer: suspends jobs for the people outside Slurm, if need be.
 */
extern void reclaim_headroom(struct ledger *ledger);

/* For every lent job: spares a borrower that was suspended in vain. */
extern void reclaim_watch_lender(struct ledger *ledger, struct holder *holder);

#endif
