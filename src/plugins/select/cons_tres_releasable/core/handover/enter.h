/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is done on entering a phase, from whichever other. */
#ifndef RELEASABLE_ENTER_H
#define RELEASABLE_ENTER_H

#include "core/handover/phase.h"

extern void enter_holding(struct ledger *ledger, struct holder *holder);
extern void enter_draining(struct ledger *ledger, struct holder *holder,
			   enum cause why, uint32_t other);
extern void enter_released(struct ledger *ledger, struct holder *holder,
			   enum cause cause);

/* For a job that is WAITING already, this only changes the cause. */
extern void enter_waiting(struct ledger *ledger, struct holder *holder,
			  enum cause cause);
extern void enter_reacquiring(struct ledger *ledger, struct holder *holder);

/* From REACQUIRING. */
extern void enter_running(struct ledger *ledger, struct holder *holder);

#endif
