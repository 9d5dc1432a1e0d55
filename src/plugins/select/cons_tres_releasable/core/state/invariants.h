/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What must be true of the ledger after every pass. A broken invariant is our
 * own bug: it is reported once and counted, and while it lasts no handover
 * starts for the resources that it concerns.
 */
#ifndef RELEASABLE_INVARIANTS_H
#define RELEASABLE_INVARIANTS_H

#include "core/state/ledger.h"

extern void invariants_check(struct ledger *ledger);

/* For a fault that is found between two checks. */
extern void invariants_report(struct ledger *ledger, struct holder *holder,
			      const char *broken);

extern bool invariants_hold_for(const struct ledger *ledger,
				const struct resource *resource);

#endif
