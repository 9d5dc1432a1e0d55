/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One run of a job that has been allocated releasable tokens. */
#ifndef RELEASABLE_HOLDER_H
#define RELEASABLE_HOLDER_H

#include "common/record.h"
#include "core/state/memory.h"
#include "core/state/process.h"
#include "core/state/tokens.h"

/* What the license server has shown of a holder's tokens. */
struct at_server {
	int64_t requested; /* from Slurm; 0 without -L */
	int64_t checked_out; /* by the last answer */

	msec_t needed_at; /* when it was last seen to need its whole count */
	msec_t idle_since; /* NEVER while it may check tokens out */
	msec_t seen_at; /* of the last answer that has covered it, or 0 */
	msec_t idle_time; /* for each token that it has asked for and not used
			   */
	bool awaits_answer; /* it may have checkouts that are not outside use */
	bool is_in_doubt; /* a checkout may be its own or another job's */
	bool gives_headroom; /* it is in HeadroomFrom */
};

/* A holder's part of one pool. */
struct token_alloc {
	struct pool pool;
	int64_t count;
	struct pool_usage *usage;
	unsigned uses; /* the sums of `usage` that it is in, a BIT() for each */
	bool kept; /* it stays charged while the job's others are released */
	bool seen_free; /* at the license server, since the job stopped */
	int64_t reserved; /* free, but idle in other people's reservations */
	int64_t own_outside; /* what counts as outside use, and may be its own
			      */
	int64_t server_free; /* CountProgram's last answer */
	int64_t recoverable; /* see struct outlook */
	struct at_server at_server; /* only in such a pool */
};

enum job_status {
	STATUS_RUNNING,
	STATUS_SUSPENDED,
	STATUS_COMPLETING,
	STATUS_GONE
};

/* Who else is on a job's cores. Later values overrule earlier ones. */
enum cores {
	CORES_FREE,
	CORES_SHARED, /* time-sliced with its equals */
	CORES_CLEARING, /* a job is completing on them */
	CORES_TAKEN,
};

/* Whose checkouts can be a job's. */
struct place {
	uint32_t uid;
	uint64_t *hosts; /* see answer_host() */
	size_t host_count;
};

struct pid_list {
	struct host_pid {
		uint64_t host;
		uint32_t pid;
	} *items;
	size_t count;
};

/* What decides whether one job outranks another. */
struct standing {
	uint32_t rank;
	uint32_t qos; /* these two matter only under preempt/qos */
	uint32_t priority;
};

/* What Slurm says of a job. */
struct holder_info {
	enum job_status status;
	uint32_t restarts; /* before this run */
	struct standing standing;
	const struct account *account; /* only where there are Owners */
	uint32_t cpus;
	uint32_t license_reservation; /* its id, if the job is in one */
	msec_t started_at;
	msec_t time_left; /* of its time limit, or NEVER */
	msec_t slack; /* how late a reservation lets it end, or NEVER */
	bool is_suspendable; /* its PreemptMode is SUSPEND */
	bool is_killable; /* it is REQUEUE or CANCEL */
	bool is_preempted; /* and Slurm has been told to do that */
	bool is_bound; /* it must end within its reservation */
	bool is_exempt; /* by PreemptExemptTime */
	bool priority_is_zero;
	bool is_batch;
	bool requeueable;
	bool interactive;
	bool indivisible; /* a heterogeneous job, which never releases */
	bool has_stepmgr; /* a node creates its steps, and the wrapper bars them
			   */
	bool hides_steps; /* the same with no wrapper: they run while it is
			     stopped */
	bool configuring; /* Slurm itself has not let it launch yet */
	bool may_be_in_prolog; /* so its script may be about to launch */
	bool is_booting; /* it is held, and its nodes are not up */

	/* Only for a job that is suspended, or is in a handover. */
	bool node_is_down;
	bool coreless;
	enum cores cores;
	uint32_t outranked_by; /* a job that runs on its cores, or 0 */
	uint32_t step_count; /* up to the newest that is left; 0 if none is */
	msec_t steps_start_by; /* those that are left, or never */
	msec_t last_step_at; /* its creation, at the latest; or 0 */
	bool has_queued_step; /* an srun waits for CPUs */
	msec_t slurmd_started_at; /* on its batch host */
};

enum run_status { RUN_IDLE, RUN_BUSY, RUN_PASSED, RUN_FAILED };

/* One hook, run once for each of the job's resources that has it. */
struct hook_run {
	enum run_status status;
	enum hook hook;
	uint32_t request_id;
	size_t unfinished;
	bool failed;
	bool outdated; /* the phase has changed since it started */
	uint32_t failures;
	msec_t started_at;
	msec_t retry_at;
};

/* The settings of a job's resources, merged so that the strictest holds. */
struct job_settings {
	msec_t release_delay;
	msec_t release_timeout;
	msec_t down_node_delay;
	msec_t min_run_time;
	int64_t max_suspends;
	msec_t max_suspend_time;
	bool proceed;
	bool suspend_interactive;
	bool lends_memory;
	bool takes_memory; /* any one of them has LendMemory */
	bool has_hook[HOOK_COUNT];
};

/*
 * What the last pass found of a victim's chances. It is out of date once any
 * job has given tokens up.
 *
 * Each of its allocs' `recoverable` is what the jobs that started since its
 * suspension have, and that it may suspend or must wait for in any case.
 */
struct outlook {
	uint64_t as_of; /* the ledger's `releases` */
	bool is_blocked; /* it cannot resume, whomever it suspends */
};

/* How often a lender has come back for the same borrowers; see policy/turns.h.
 */
struct turns {
	msec_t first_at;
	msec_t last_at;
	msec_t time_run; /* the holder's, at `last_at` */
	uint32_t repeats;
	uint32_t pauses;
	msec_t paused_until;
};

struct holder {
	uint32_t job_id;
	uint32_t past_run; /* 0 until Slurm's job record is about another run */
	struct token_alloc *allocs; /* Slurm's, and then those at servers */
	size_t alloc_count;
	size_t slurm_count;
	struct token_alloc *limits; /* its part of the room under each */
	size_t limit_count;
	struct memory_list memory; /* only under LendMemory */
	struct outlook outlook;
	struct turns turns;

	bool charged; /* Slurm counts its tokens as used */
	bool has_record;
	bool hold_placed; /* Slurm is kept from launching it */
	bool leave_gang;
	bool rejoin_gang;
	bool resuming; /* the next resume request is our own */
	bool release_failed; /* PostSuspend failed, and Rollback applies */
	bool drained; /* stopped, and PostSuspend is done */
	bool contested; /* a pending job that outranks it wants its tokens */
	bool yielded;
	bool ended_by_preemption;
	bool settled; /* Slurm has let it go, and our marks on it are undone */
	bool is_rolled_back; /* from its present hold */
	bool is_counted_on; /* it is in some victim's `recoverable` */
	bool is_broken; /* it breaks an invariant */
	bool is_within_share; /* or would be, if it resumed */
	bool has_reclaimed; /* and has yet to take the tokens, or to be blocked
			     */
	bool keeps_share; /* against the victim that is being surveyed */
	uint64_t outranked_in_request;
	uint64_t listed_in_request;

	struct place place; /* only where there is a Server */
	struct pid_list pids; /* all that it had at its last stop, if known */

	struct holder_info info;
	struct job_settings settings;
	const struct config *suspended_with; /* NULL: the one in force */
	msec_t postponed_since; /* by the PreResume of that one */

	msec_t time_run; /* both up to lap_at */
	msec_t time_suspended;
	msec_t lap_at;
	msec_t allocated_at;
	msec_t launched_at;
	msec_t running_since;
	msec_t suspended_at;
	msec_t in_line_since; /* for its turn to resume */
	msec_t resumed_at;
	msec_t stopped_at;
	msec_t admitted_at; /* when CountProgram last let it go ahead */
	msec_t slack_of_waiters; /* the least of those that wait for it */
	msec_t defers_until; /* to its lender, at the longest */
	msec_t reclaims_at; /* at the latest, if tokens are on their way */
	msec_t room_since; /* for a job that was suspended for Headroom; or 0 */
	msec_t swap_began_at; /* 0 until it has stopped, as is the next */
	msec_t swap_moved_at; /* its nodes last reported progress */
	msec_t deadline;
	msec_t act_at; /* no request to Slurm, or no new attempt, before then */
	char *last_nodes; /* once it has ended, as a host list */
	char *batch_host; /* likewise */

	struct process process;
	struct hook_run hook_run;
	struct saved_state saved;
};

/* Call when `allocs` or their `kept` have changed. */
extern void holder_merge_settings(struct holder *holder);

/* Whose `hook` runs for one of its resources; see earlier_hooks.h. */
extern const struct resource *holder_hook_source(const struct holder *holder,
						 size_t alloc, enum hook hook);

/* Adds the time since the last call to its run or suspended time. */
extern void holder_lap(struct holder *holder, msec_t now);

extern void holder_set_own_outside(struct holder *holder, size_t alloc,
				   int64_t count);
extern void holder_set_reserved(struct holder *holder, size_t alloc,
				int64_t count);

/* Its allocs, and then its limits. */
static inline size_t holder_need_count(const struct holder *holder)
{
	return holder->alloc_count + holder->limit_count;
}

static inline struct token_alloc *holder_need(const struct holder *holder,
					      size_t i)
{
	return (i < holder->alloc_count) ?
		       &holder->allocs[i] :
		       &holder->limits[i - holder->alloc_count];
}

/* Its part of a pool or a limit, or NULL if it has none to give up. */
extern const struct token_alloc *holder_find(const struct holder *holder,
					     struct pool pool);

/* The tokens that it can give up in a pool. */
extern int64_t holder_count(const struct holder *holder, struct pool pool);

/* Whether `b` can give up tokens in any pool of `a`. */
extern bool holder_shares_a_pool(const struct holder *a,
				 const struct holder *b);

/* Its charge for a resource over all nodes, if `alloc` is the first of it. */
extern int64_t holder_resource_count(const struct holder *holder, size_t alloc);

/* Its part of the resource's pool at the server, or NULL. */
extern struct token_alloc *holder_at_server(const struct holder *holder,
					    const struct resource *resource);

/* Whether the server has yet to show what has become of its checkouts. */
extern bool holder_awaits_answer(const struct holder *holder);

/* Whether a server still shows checkouts of a job that is released. */
extern bool holder_keeps_checkouts(const struct holder *holder);

/* Both take the list over. */
extern void holder_set_place(struct holder *holder, struct place place);
extern void holder_set_pids(struct holder *holder, struct pid_list pids);

extern void holder_set_gives_headroom(struct holder *holder,
				      const struct resource *resource,
				      bool gives);

static inline bool holder_is_lent(const struct holder *holder)
{
	return BIT(holder->saved.phase) &
	       (BIT(PHASE_DRAINING) | BIT(PHASE_RELEASED) | BIT(PHASE_WAITING));
}

/* The plugin has not let Slurm launch it. An earlier controller may have. */
static inline bool holder_is_unlaunched(const struct holder *holder)
{
	return holder->saved.flags & FLAG_UNLAUNCHED;
}

/* Every other job's memory counts in full, so it always fits. */
static inline bool holder_has_memory_at_stake(const struct holder *holder)
{
	return holder->saved.flags & (FLAG_SWAP | FLAG_NEEDS_MEMORY);
}

extern bool holder_is_victim_of(const struct holder *victim,
				const struct holder *preemptor);

/* Whether this run of `lender` has suspended it; a requeued job keeps its id.
 */
extern bool holder_is_reclaimed_by(const struct holder *victim,
				   const struct holder *lender);
extern bool holder_is_operator_held(const struct holder *holder);

/* Whether an owner could not get its tokens back from it. */
extern bool holder_is_pinned(const struct holder *holder);

/* If so, its record names the silent nodes of other jobs. */
extern bool holder_waits_for_node(const struct holder *holder);

/* How long a failed handover keeps the next one off, at first. */
static inline msec_t holder_first_pause(const struct holder *holder)
{
	return max64(SECONDS(30), holder->settings.release_timeout);
}

/* How long it has been suspended in all. */
extern msec_t holder_time_suspended(const struct holder *holder, msec_t now);

/* Whether a preemptor may have its tokens once it has ended or is stopped. */
extern bool holder_can_be_victim(const struct holder *holder);

/* Whether a suspend makes it give its tokens up at all. */
extern bool holder_can_release(const struct holder *holder);

#endif
