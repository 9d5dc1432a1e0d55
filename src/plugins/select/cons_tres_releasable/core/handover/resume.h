/* SPDX-License-Identifier: GPL-2.0-or-later */
/* RELEASED, WAITING and REACQUIRING: a victim's way back to running. */
#ifndef RELEASABLE_RESUME_H
#define RELEASABLE_RESUME_H

#include "core/state/ledger.h"

enum resume_answer {
	RESUME_NOW,
	RESUME_NO_TOKENS,
	RESUME_NO_CORES,
	RESUME_SHORTLY, /* once the hooks have run */
};

/* Slurm is about to resume the job, unless the answer is another. */
extern enum resume_answer resume_requested(struct ledger *ledger,
					   struct holder *holder,
					   bool by_operator);

/* Whether a charged job must stay stopped, as a restart has left doubts. */
extern bool resume_must_wait(const struct ledger *ledger,
			     const struct holder *holder);

/* An EFFECT_RESUME has been carried out, whether Slurm agreed or not. */
extern void resume_attempted(struct holder *holder);

/* For all that are RELEASED or WAITING, in their order. */
extern void resume_advance_victims(struct ledger *ledger);
extern void resume_advance_reacquiring(struct ledger *ledger,
				       struct holder *holder);

#endif
