/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Ranks alone put all jobs in one order. With owners there is none: A can
 * outrank B, B its colleague C, and C own the tokens that A has borrowed. The
 * three would suspend each other for ever. So a lender that keeps coming back
 * for the same jobs leaves them alone for a while. An owner gives way last.
 */
#ifndef RELEASABLE_TURNS_H
#define RELEASABLE_TURNS_H

#include "core/state/ledger.h"

extern void turns_note_reclaim(struct ledger *ledger, struct holder *lender,
			       struct holder_list borrowers);

/* The job is suspended for `other`, which may be NULL. */
extern void turns_note_suspension(struct holder *holder, enum cause why,
				  const struct holder *other);

/* For a lender whose turn has failed through no circle. */
extern void turns_forget(struct holder *lender);

extern bool turns_spare(struct ledger *ledger, const struct holder *lender,
			const struct holder *borrower);

#endif
