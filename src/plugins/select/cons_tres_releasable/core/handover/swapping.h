/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has a frozen job's nodes move its memory to swap, and follows their reports.
 */
#ifndef RELEASABLE_SWAPPING_H
#define RELEASABLE_SWAPPING_H

#include "core/state/ledger.h"

/* The nodes read the wish in the job's record. */
extern void swapping_begin(struct ledger *ledger, struct holder *holder);

/* For the suspended jobs on its memory that wait for its checkouts. */
extern void swapping_begin_for_keeper(struct ledger *ledger,
				      const struct holder *keeper);

/* A crash that has lost the job's launch may have lost its donors' flags too.
 */
extern void swapping_begin_for_adopted(struct ledger *ledger,
				       const struct holder *holder);

/* The job has been continued, so its memory counts in full again. */
extern void swapping_end(struct holder *holder);

/* In each pass, before the job's steps are asked. */
extern void swapping_advance(struct ledger *ledger, struct holder *holder);

/* In place of `resident`, for a step that has no process and so no report. */
#define STEP_IS_EMPTY (-1)

/* `reports` has an item for each step on each node, in any order. */
extern void swapping_reported(struct ledger *ledger, struct holder *holder,
			      const struct memory_list *reports);

/* When more memory last left one of the job's nodes, or 0. */
extern msec_t swapping_last_progress(struct ledger *ledger,
				     const struct holder *waiter);

/*
 * Marks the jobs whose memory a held job has waited for in vain, so that they
 * are never suspended for it again. Returns whether there is one.
 */
extern bool swapping_blame(struct ledger *ledger, const struct holder *waiter,
			   bool is_overdue);

#endif
