/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The phases of a handover, and the table that every change goes through.
 *
 * A preemptor is HOLDING from its allocation until its victims have stopped. A
 * victim is DRAINING until its nodes confirm the stop, and only then RELEASED.
 * It is WAITING once nobody that outranks it needs its tokens, and REACQUIRING
 * from when it is charged again until its nodes confirm the resume.
 *
 * The diagram in docs/architecture.md is made from the table.
 */
#ifndef RELEASABLE_PHASE_H
#define RELEASABLE_PHASE_H

#include "core/state/ledger.h"

struct transition {
	unsigned from; /* a BIT() for each phase */
	enum phase to;
	unsigned states; /* a BIT() for each process state that allows it */
	const char *when;
};

extern const struct transition transitions[];
extern const size_t transition_count;

/* What the table does not allow is reported as a broken invariant, not done. */
extern bool phase_set(struct ledger *ledger, struct holder *holder,
		      enum phase phase, enum cause cause);

/* For a restart: the job is in the phase that an earlier controller saved. */
extern void phase_restore(struct ledger *ledger, struct holder *holder,
			  const struct saved_state *saved);

extern void phase_set_cause(struct ledger *ledger, struct holder *holder,
			    enum cause cause);
extern void phase_announce(struct ledger *ledger, const struct holder *holder,
			   enum event event, msec_t duration);

/* Asks Slurm for something, unless this pass or this job has asked enough. */
extern bool phase_request(struct ledger *ledger, struct holder *holder,
			  enum effect_kind kind);

#endif
