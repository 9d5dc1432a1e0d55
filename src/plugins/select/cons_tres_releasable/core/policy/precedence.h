/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who goes before whom. All of the policy on that is in these two functions:
 * the rest of core/ only carries their answers out.
 */
#ifndef RELEASABLE_PRECEDENCE_H
#define RELEASABLE_PRECEDENCE_H

#include "core/state/ledger.h"

enum preempt_mode { PREEMPT_OFF, PREEMPT_SUSPEND, PREEMPT_KILL };

/* What Slurm says of a job that asks for tokens. */
struct taker {
	bool is_choice; /* it asks for one license of several */
	bool is_heterogeneous;
	msec_t retry_at; /* from its record */
};

/* What Slurm says of a holder that it would let the taker preempt. */
struct rival {
	enum preempt_mode mode;
	bool is_configuring;
	bool in_other_reservation; /* of licenses, and the taker is not in it */
};

enum take {
	TAKE_NEVER,
	TAKE_AFTER_LAUNCH,
	TAKE_AFTER_NODE, /* it could not be seen to stop on an unconfirmed node
			  */
	TAKE_PROTECTED,
	TAKE_NOW,
};

struct permission {
	enum take tokens; /* those that the holder has */
	bool overrides_claim; /* on those that it waits for */
	msec_t protection_ends; /* or NEVER */
};

/* May this job take from that one? */
extern struct permission precedence_may_take(const struct ledger *ledger,
					     const struct taker *taker,
					     const struct holder *holder,
					     struct rival rival);

/* Who resumes first? Negative if `a` does. */
extern int precedence_resume_order(const struct holder *a,
				   const struct holder *b);

#endif
