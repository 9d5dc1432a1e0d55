/* SPDX-License-Identifier: GPL-2.0-or-later */
/* DRAINING: from the decision to suspend a job until its tokens are free. */
#ifndef RELEASABLE_SUSPEND_H
#define RELEASABLE_SUSPEND_H

#include "core/state/ledger.h"

/* Slurm is about to suspend the job. False if it must not, for now. */
extern bool suspend_requested(struct ledger *ledger, struct holder *holder,
			      bool by_operator);

/* Drains a job that Slurm has suspended, unless it is only time-sliced. */
extern bool suspend_drain_if_displaced(struct ledger *ledger,
				       struct holder *holder);

/* Drains a job that is stopped or suspended, and no record says why. */
extern void suspend_recover(struct ledger *ledger, struct holder *holder);

/* Whether a suspend must wait for a resume, or for a step's start. */
extern bool suspend_must_wait(const struct ledger *ledger,
			      const struct holder *holder);

extern void suspend_advance(struct ledger *ledger, struct holder *holder);

#endif
