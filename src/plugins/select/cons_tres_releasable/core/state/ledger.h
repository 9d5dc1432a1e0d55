/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every holder, and the effects that are due. It lives in memory only, and is
 * rebuilt from Slurm's jobs and their records. The caller serializes access.
 */
#ifndef RELEASABLE_LEDGER_H
#define RELEASABLE_LEDGER_H

#include "core/state/effect.h"
#include "core/state/holder.h"

struct ledger {
	struct config config;
	msec_t now; /* the caller sets this before each call */
	bool youngest_first;

	/* A stop can miss a task that starts, and there is no time to check. */
	bool looks_at_starts;

	/* Jobs that Slurm had not saved may still run: grant no token. */
	bool recovering;

	struct holder **holders; /* by job id */
	size_t holder_count;

	/* The holders that are not simply RUNNING; see ledger_moving(). */
	struct holder **moving;
	size_t moving_count;
	bool moving_is_stale;

	struct effect_queue bookkeeping;
	struct effect_queue actions;

	msec_t wake_at; /* when handover_advance() next has work */
	msec_t schedule_at; /* when a refused job should be tried again */
	bool job_awaits_change; /* one was refused over tokens in motion */
	uint32_t last_request_id;
	uint64_t last_request;
	uint64_t revision; /* see ledger_revision() */
	int requests_left; /* in this pass; bounds the time under Slurm's locks
			    */
};

/* Takes `config` over. Tickets stay unique if a ledger is set up again. */
extern void ledger_init(struct ledger *ledger, struct config *config);
extern void ledger_free(struct ledger *ledger);

extern struct holder *ledger_find(const struct ledger *ledger, uint32_t job_id);

/* Takes `shares` over, and replaces a holder from the job's earlier run. */
extern struct holder *ledger_add(struct ledger *ledger, uint32_t job_id,
				 struct token_alloc *allocs,
				 size_t alloc_count);
extern void ledger_remove(struct ledger *ledger, struct holder *holder);

/* Brings `moving` up to date, and returns its length. */
extern size_t ledger_moving(struct ledger *ledger);

/* Changes with every pass, and when a holder comes, goes or changes phase. */
extern uint64_t ledger_revision(struct ledger *ledger);

extern uint32_t ledger_new_request_id(struct ledger *ledger);
extern void ledger_wake(struct ledger *ledger, msec_t moment);

/* True once `moment` has come; until then, makes sure of a pass at it. */
extern bool ledger_is_due(struct ledger *ledger, msec_t moment);

extern void ledger_push(struct ledger *ledger, struct effect effect);
extern void ledger_do(struct ledger *ledger, enum effect_kind kind,
		      const struct holder *holder);
extern bool effect_take(struct effect_queue *queue, struct effect *effect);

#endif
