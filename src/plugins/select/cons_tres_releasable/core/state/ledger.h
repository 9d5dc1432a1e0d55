/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Every holder, and the effects that are due. A restart rebuilds it from
 * Slurm's jobs, their records and the state file. The caller serializes access,
 * and may read any field, but changes them only through functions of core/.
 */
#ifndef RELEASABLE_LEDGER_H
#define RELEASABLE_LEDGER_H

#include "core/state/effect.h"
#include "core/state/pool_usage.h"
#include "core/state/shares.h"

/* What slurm.conf says. */
struct site {
	bool youngest_first;
	bool reclaims_licenses;
	bool has_gang;
	bool has_prolog;
	/* A stop can miss a task that starts, and there is no time to check. */
	bool looks_at_starts;
	msec_t message_timeout;
	msec_t batch_start_timeout;
	bool can_swap; /* the wrapper freezes jobs in their cgroups */
	struct node_memory (*memory_of)(int32_t node);
	/* Under preempt/qos; otherwise NULL, and ranks decide. */
	bool (*may_preempt)(struct standing job, struct standing other);
};

struct holder_list {
	struct holder **items;
	size_t count;
};

struct ledger {
	struct config config;
	struct site site;
	msec_t now; /* on a clock that never steps */

	/* Jobs that Slurm had not saved may still run: grant no token. */
	bool recovering;
	msec_t recovery_ends_at;
	msec_t time_to_kill;

	struct holder **holders; /* by job id, then by past_run */
	size_t holder_count;
	struct pool_table pools;
	struct server_list servers;
	struct share_list shares;

	/* The holders that are not simply RUNNING; see ledger_moving(). */
	struct holder **moving;
	size_t moving_count;
	bool moving_is_stale;

	/* RELEASED and WAITING, in the last pass's order of resuming. */
	struct holder_list victims;
	bool victims_are_stale;

	/* In a pass: who has started or resumed since a victim was suspended.
	 */
	struct holder_list newcomers;
	struct holder_list all_charged; /* for a victim within its share */
	/* One of those two, until the next survey or resume. */
	struct holder_list debtors;
	struct holder_list unasked; /* see ledger_unasked() */
	uint64_t unasked_as_of;
	uint64_t releases; /* how often a job has given tokens up */

	struct effect_queue bookkeeping;
	struct effect_queue actions;

	msec_t wake_at; /* when pass_run() next has work */
	msec_t schedule_at; /* when a refused job should be tried again */
	bool job_awaits_change; /* one was refused over tokens in motion */
	bool job_awaits_server; /* one was refused over what a server has */
	bool nodes_changed; /* some holder's unconfirmed nodes have */
	size_t silent_holders; /* that had a silent node at the last change */
	uint32_t last_request_id;
	uint64_t last_token_request;
	uint64_t revision; /* see ledger_revision() */
	int requests_left; /* in this pass, which holds Slurm's locks */

	const struct resource **broken; /* by the last pass's invariant check */
	size_t broken_count;
	int64_t violations;
};

/*
 * A resource that nothing verifies is retired, and so lends nothing.
 *
 * Takes `config` over. Request ids stay unique if a ledger is set up again.
 */
extern void ledger_init(struct ledger *ledger, struct config *config,
			struct site site);
extern void ledger_free(struct ledger *ledger);

/* Call before anything else, each time that core/ is entered. */
static inline void ledger_set_time(struct ledger *ledger, msec_t now)
{
	ASSERT(now >= ledger->now);
	ledger->now = now;
}

/* Where the job's first run is in `holders`, or would go. */
extern size_t ledger_position(const struct ledger *ledger, uint32_t job_id);

/* The run that Slurm's job record is about, or NULL. */
extern struct holder *ledger_find(const struct ledger *ledger, uint32_t job_id);

/* The run that the victim was last suspended for, or NULL. */
extern struct holder *ledger_find_other(const struct ledger *ledger,
					const struct holder *victim);
extern struct holder *ledger_find_run(const struct ledger *ledger,
				      uint32_t job_id, uint32_t past_run);

/* Adds a PENDING holder. The job's earlier run, if any, becomes a past one. */
extern struct holder *ledger_add(struct ledger *ledger, uint32_t job_id,
				 const struct token_list *tokens);
extern struct holder *ledger_add_past_run(struct ledger *ledger,
					  uint32_t job_id,
					  const struct token_list *tokens);
extern void ledger_remove(struct ledger *ledger, struct holder *holder);

/* Its charge at a resource's server, which may be 0 if it has asked for none.
 */
extern void ledger_set_at_server(struct ledger *ledger, struct holder *holder,
				 const struct resource *resource,
				 int64_t count);

/* Slurm has changed the job's tokens, and checked no pool for that. */
extern void ledger_set_tokens(struct ledger *ledger, struct holder *holder,
			      const struct token_list *tokens);

/*
 * The accounting limits that the holder's tokens count against. Each `free` is
 * the room that is left under one.
 */
extern void ledger_set_limits(struct ledger *ledger, struct holder *holder,
			      const struct token_list *limits);

/* Moves the holder's tokens in Slurm's counts, and in our copies of them. */
extern void ledger_charge(struct ledger *ledger, struct holder *holder,
			  bool charged);

/* Call when a holder's phase has changed. */
extern void ledger_reorder(struct ledger *ledger, enum phase from,
			   enum phase to);

/* Brings `moving` up to date, and returns its length. */
extern size_t ledger_moving(struct ledger *ledger);

/* The holders that have checkouts of a resource without having asked for it. */
extern const struct holder_list *ledger_unasked(struct ledger *ledger);

/* Changes with every pass, and when a holder comes, goes or changes phase. */
extern uint64_t ledger_revision(struct ledger *ledger);

/* Brings the sizes and the use of all shares up to date. */
extern void ledger_count_shares(struct ledger *ledger);

extern uint32_t ledger_new_request_id(struct ledger *ledger);

static inline void ledger_wake(struct ledger *ledger, msec_t moment)
{
	ledger->wake_at = min64(ledger->wake_at, moment);
}

/* True once `moment` has come; until then, makes sure of a pass at it. */
extern bool ledger_is_due(struct ledger *ledger, msec_t moment);

/* Has Slurm try its pending jobs at `moment` or before. */
extern void ledger_schedule(struct ledger *ledger, msec_t moment);

/* Something that a refused job was waiting for may have happened. */
extern void ledger_unblock_pending(struct ledger *ledger);

/* A license server has more room than it had, or has begun or ceased to fail.
 */
extern void ledger_retry_for_server(struct ledger *ledger);

/* Queues an effect for `holder`, which may be NULL. */
extern void ledger_push(struct ledger *ledger, const struct holder *holder,
			struct effect effect);
extern void ledger_do(struct ledger *ledger, enum effect_kind kind,
		      const struct holder *holder);

#endif
