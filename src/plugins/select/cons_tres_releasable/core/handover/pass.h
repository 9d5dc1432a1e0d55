/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One pass over all holders. It decides from the present facts alone, never
 * from what led to them; that is why a missed callback loses nothing.
 */
#ifndef RELEASABLE_PASS_H
#define RELEASABLE_PASS_H

#include "core/state/ledger.h"

/* Does whatever is due, checks the invariants, and sets `wake_at`. */
extern void pass_run(struct ledger *ledger);

/* Gang scheduling believes that it has suspended or resumed the job. */
extern void pass_gang_was_refused(struct ledger *ledger, uint32_t job_id);

/* Gang scheduling has taken every suspended job back in. */
extern void pass_gang_was_rebuilt(struct ledger *ledger);

#endif
