/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Who goes before whom. All of the policy on that is in these functions:
 * the rest of core/ only carries their answers out.
 */
#ifndef RELEASABLE_PRECEDENCE_H
#define RELEASABLE_PRECEDENCE_H

#include "core/policy/owners.h"
#include "core/state/ledger.h"

enum preempt_mode { PREEMPT_OFF, PREEMPT_SUSPEND, PREEMPT_KILL };

/* What Slurm says of a job that asks for tokens. */
struct taker {
	struct standing standing;
	msec_t time_limit; /* or NEVER */
	msec_t slack; /* how late a reservation lets it end, or NEVER */
	bool is_suspendable; /* it would give its tokens up to a lender */
	bool is_killable; /* its PreemptMode is REQUEUE or CANCEL */
	bool is_bound; /* it must end within its reservation */
	uint32_t license_reservation; /* its id, if the job is in one */
	const struct account *account; /* only where there are Owners */
	bool is_choice; /* it asks for one license of several */
	bool is_heterogeneous;
	bool takes_memory; /* it asks for a resource that has LendMemory */
	bool is_allocated; /* it was suspended before its launch */
	msec_t retry_at; /* from its record */
};

/* What Slurm says of a holder that the taker might preempt. */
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
	TAKE_RESERVED, /* it would end too late for a reservation */
	TAKE_PROTECTED,
	TAKE_NOW,
};

struct permission {
	enum take tokens; /* those that the holder has */
	bool overrides_claim; /* on those that it waits for */
	msec_t protection_ends; /* or NEVER */
};

/*
 * May this job take from that one, which it outranks or which has borrowed from
 * its share? No protection holds against an owner.
 */
extern struct permission precedence_may_take(const struct ledger *ledger,
					     const struct taker *taker,
					     const struct holder *holder,
					     struct rival rival, bool is_owed);

/* May this job be suspended for people outside Slurm, for who knows how long?
 */
extern bool precedence_may_give_headroom(const struct ledger *ledger,
					 const struct holder *holder);

/* Could this job give up again what it would borrow from that victim? */
extern bool precedence_may_borrow(const struct ledger *ledger,
				  const struct taker *taker,
				  const struct holder *victim,
				  struct ownership ownership);

enum debt {
	DEBT_NONE, /* the job goes before the victim, which must wait for it */
	DEBT_BAD, /* the victim goes first, but cannot suspend the job */
	DEBT_AFTER_LAUNCH,
	/* An equal that waited longer: only if the two will never fit together.
	 */
	DEBT_IF_NEED_BE,
	DEBT_DUE,
};

/*
 * May this victim take back from that job, which has started or resumed since
 * its suspension, or has borrowed from its share? Ownership decides, then rank.
 * Among equals the older goes first, so no two take in turn.
 */
extern enum debt precedence_may_reclaim(const struct ledger *ledger,
					const struct holder *victim,
					const struct holder *newcomer);

extern bool precedence_outranks(const struct ledger *ledger,
				struct standing job, struct standing other);

/* Who resumes first? Negative if `a` does. */
extern int precedence_resume_order(const struct holder *a,
				   const struct holder *b);

#endif
