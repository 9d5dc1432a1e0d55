/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A batch job that Slurm has running, though its launch or its end was lost. It
 * can never confirm a stop, so it would keep its tokens until its time limit.
 *
 * Slurm ends such a job after BatchStartTimeout, but only when the node
 * registers. A launch can be slow for many reasons, and slurmd does not say
 * that a Prolog is running. So we also want a restart that could have lost it.
 */
#ifndef RELEASABLE_LOST_LAUNCH_H
#define RELEASABLE_LOST_LAUNCH_H

#include "core/state/ledger.h"

/* Whether its node should now be asked if it has the script at all. */
extern bool lost_launch_is_possible(const struct ledger *ledger,
				    const struct holder *holder);

/* Returns true once the job counts as lost. */
extern bool lost_launch_answered(const struct ledger *ledger,
				 struct holder *holder, unsigned seen);

#endif
