/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a job that has lent or borrowed memory can run.
 *
 * It counts on the swapped memory of the jobs that it goes before: by rank, and
 * among equals by the later allocation, which is the order of lending. So a
 * victim waits for higher ranks alone, and no two jobs wait for each other. A
 * launch counts on no equal, which would then have to wait for it.
 */
#ifndef RELEASABLE_MEMORY_ROOM_H
#define RELEASABLE_MEMORY_ROOM_H

#include "core/state/ledger.h"

/* Whether Slurm has placed the job on more memory than is free. */
extern bool memory_is_overdrawn(const struct ledger *ledger,
				const struct holder *holder);

/*
 * Whether `waiter` cannot resume until `keeper` has run, for the checkouts that
 * this one keeps. The keeper then goes first, whatever its rank.
 */
extern bool memory_is_owed_to(const struct holder *keeper,
			      const struct holder *waiter);

extern bool memory_is_taken(const struct ledger *ledger,
			    const struct holder *holder);

/* Whether it would be short on that node even once all swapping is over. */
extern bool memory_is_hopeless_on(const struct ledger *ledger,
				  const struct holder *holder, int32_t node);
extern bool memory_is_hopeless(const struct ledger *ledger,
			       const struct holder *holder);

#endif
