/* SPDX-License-Identifier: GPL-2.0-or-later */
/* HOLDING: from a job's allocation to its launch, or to the rollback. */
#ifndef RELEASABLE_LAUNCH_H
#define RELEASABLE_LAUNCH_H

#include "core/policy/token_request.h"

/* Makes victims of a request's chosen candidates. */
extern void launch_preempt(struct token_request *request, uint32_t preemptor);

/* A job has been allocated. `earlier` is from its PENDING record. */
extern void launch_allocated(struct ledger *ledger, struct holder *holder,
			     const struct saved_state *earlier);

/* A job turns out to hold tokens that it already runs on. */
extern void launch_found_running(struct ledger *ledger, struct holder *holder);

/* An earlier controller turns out to have launched a job that is held. */
extern void launch_adopt(struct ledger *ledger, struct holder *holder);

extern void launch_advance(struct ledger *ledger, struct holder *holder);

#endif
