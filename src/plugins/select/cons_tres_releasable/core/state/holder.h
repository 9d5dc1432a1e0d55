/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job that has been allocated releasable tokens. */
#ifndef RELEASABLE_HOLDER_H
#define RELEASABLE_HOLDER_H

#include "common/record.h"
#include "core/state/process.h"

#define ANY_NODE (-1)

/* Tokens that can stand in for each other: a license, or one node's GRES. */
struct pool {
	const struct resource *resource;
	int32_t node;
	uint32_t type;
};

struct token_alloc {
	struct pool pool;
	int64_t count;
	bool kept; /* it stays charged while the job's other shares are released
		    */
	bool seen_free; /* at the license server, since the job stopped */
	int64_t total; /* the pool's size */
	int64_t free; /* by Slurm's count; negative if the pool has shrunk */
	int64_t reserved; /* of those, idle in other people's reservations */
	int64_t server_free; /* CountProgram's last answer */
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

/* What Slurm says of a job. The caller refreshes these; core/ reads them. */
struct holder_info {
	enum job_status status;
	uint32_t rank;
	uint32_t cpus;
	msec_t started_at;
	bool priority_is_zero;
	bool interactive;
	bool indivisible; /* a heterogeneous job, which never releases */
	bool configuring; /* Slurm itself has not let it launch yet */
	bool requeueable;
	bool was_requeued;
	bool node_is_down; /* for an ended job: before Slurm let it go */
	bool kill_in_doubt; /* so early that slurmd may have missed it */
	bool coreless;
	enum cores cores;
	uint32_t outranked_by; /* a job that runs on its cores, or 0 */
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

struct holder {
	uint32_t job_id;
	struct token_alloc *allocs;
	size_t alloc_count;
	struct holder_info info;
	struct saved_state saved;
	struct process process;
	struct hook_run hook_run;

	bool charged; /* Slurm counts its tokens as used */
	bool has_record;
	bool hold_placed; /* for the caller: Slurm is kept from launching it */
	bool leave_gang;
	bool rejoin_gang;
	bool resuming; /* the next resume request is our own */
	bool in_doubt; /* not yet seen on its nodes since the controller started
			*/
	bool release_failed; /* PostSuspend failed, and Rollback applies */
	bool drained; /* stopped, and PostSuspend is done */
	bool contested; /* a pending job that outranks it wants its tokens */
	bool yielded;
	bool ended_live; /* its processes could still run when it ended */
	bool ended_while_stopping;
	bool ended_by_preemption;
	bool settled; /* ended, and gone from its nodes */

	msec_t time_run; /* both up to lap_at */
	msec_t time_suspended;
	msec_t lap_at;
	msec_t running_since;
	msec_t suspended_at;
	msec_t resumed_at;
	msec_t stopped_at;
	msec_t steps_seen_at; /* earlier steps are known to have begun in full
			       */
	msec_t orphaned_at;
	msec_t admitted_at; /* when CountProgram last let it go ahead */
	msec_t deadline;
	msec_t act_at; /* no request to Slurm, or no new attempt, before then */

	uint64_t outranked_in_request;

	/* For the caller: what it leaves behind, at its end or a node's. */
	msec_t lost_nodes_until; /* then they are taken for dead; 0 if none */
	char *last_nodes;
	char *down_nodes;
	char *launch_node; /* its batch host, if it was killed early */
	void *last_steps;
	size_t last_step_count;
};

static inline bool pool_equals(struct pool a, struct pool b)
{
	return (a.resource == b.resource) && (a.node == b.node) &&
	       (a.type == b.type);
}

/* The settings of a job's resources, merged so that the strictest holds. */
struct job_settings {
	msec_t release_delay;
	msec_t release_timeout;
	msec_t down_node_delay;
	msec_t min_run_time;
	int64_t max_suspends;
	bool proceed;
	bool suspend_interactive;
	bool has_hook[HOOK_COUNT];
};

extern struct job_settings holder_settings(const struct holder *holder);

/* The tokens that it can give up in a pool. */
extern int64_t holder_count(const struct holder *holder, struct pool pool);

/* Its tokens of a resource over all nodes, if `share` is the first of it. */
extern int64_t holder_resource_count(const struct holder *holder, size_t alloc);

extern bool holder_is_lent(const struct holder *holder);
extern bool holder_is_victim_of(const struct holder *victim,
				const struct holder *preemptor);
extern bool holder_is_unlaunched(const struct holder *holder);
extern bool holder_is_operator_held(const struct holder *holder);

/* It has ended in Slurm, but may run on where the kill has not reached it. */
extern bool holder_is_orphan(const struct holder *holder);

/* Whether a suspend makes it give its tokens up at all. */
extern bool holder_can_release(const struct holder *holder);

extern void holder_to_record(const struct holder *holder,
			     struct record *record);

#endif
