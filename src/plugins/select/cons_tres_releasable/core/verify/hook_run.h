/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a holder's controller hooks, a kind at a time, and repeats failures. */
#ifndef RELEASABLE_HOOK_RUN_H
#define RELEASABLE_HOOK_RUN_H

#include "core/state/ledger.h"

enum hook_outcome {
	HOOK_SUCCEEDED,
	HOOK_SAID_NO, /* a non-zero exit */
	HOOK_BROKE, /* refused, missing, killed, or no count printed */
};

struct hook_result {
	uint32_t job_id;
	uint32_t request_id;
	const struct resource *resource;
	enum hook_outcome outcome;
	int64_t server_free; /* from CountProgram */
	char note[RECORD_MAX_NOTE + 1]; /* from PostSuspend */
};

/*
 * Starts `hook` if it is due, and says how it stands. A hook that no resource
 * has passes at once. It is killed at `deadline`, if its own limit is later.
 */
extern enum run_status hook_run_advance(struct ledger *ledger,
					struct holder *holder, enum hook hook,
					msec_t deadline);

/* Counts the run as failed, and sets when it is repeated. */
extern void hook_run_fail(struct ledger *ledger, struct hook_run *hook_run);

/* False if nobody waits for this result any more. */
extern bool hook_run_ended(struct ledger *ledger, struct holder *holder,
			   const struct hook_result *result);

/* Results so far no longer count. A hook that changes things is waited for. */
extern void hook_run_forget(struct holder *holder);

#endif
