/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state of a simulated cluster. The planner stands in for Slurm, and leaves
 * every decision of the plugin to core/. docs/plan.md says what it models.
 */
#ifndef RELEASABLE_PLANNER_MODEL_H
#define RELEASABLE_PLANNER_MODEL_H

#include "core/state/ledger.h"
#include "planner/heap.h"

#define FOR_EACH(item, array, count) \
	for (__typeof__(*(array)) *item = (array), \
				  *item##_end = item + (count); \
	     item != item##_end; item++)

/* So that a moment of 0, which means "none" to core/, never comes. */
#define TIME_ZERO SECONDS(1000000)

enum policy { POLICY_STOCK, POLICY_REQUEUE, POLICY_RELEASABLE };

/* A license, which is one pool, or a GRES, which is a pool on each node. */
struct tres {
	bool is_gres;
	const struct resource
		*resource; /* NULL if the plugin leaves it alone */
	int64_t size;
	int64_t *total;
	int64_t *free;
};

struct want {
	struct tres *tres;
	int64_t count; /* over all nodes */
};

struct node {
	int32_t cpus;
	uint32_t first_core;
	int64_t memory;
	int64_t free_memory;
};

struct partition {
	uint32_t tier; /* from 1, without gaps */
	bool is_protected; /* PreemptMode=OFF */
	int32_t *nodes;
	size_t node_count;
	bool *has_node;
};

struct traced_account {
	struct account *in_ledger;
	uint32_t series; /* its line in the chart of use */
};

/* The pending jobs of one kind, in order; only queue.c looks inside. */
struct waiting_line {
	struct waiter {
		int64_t place;
		msec_t limit;
		struct job *job;
	} *waiters;
	size_t first;
	size_t end;
	size_t room;
	size_t position; /* in `waiting_kinds`, while a job is pending */

	/* Indexes of the present walk. */
	size_t next;
	size_t searched;
	size_t walk_end;
};

/* Jobs to which a request for tokens gets the same answer. */
struct kind {
	struct partition *partition;
	struct want *wants;
	size_t want_count;
	struct waiting_line line;
};

/* One job of the input, as harness/slurm_releasable/plan/workload.py packs it.
 */
struct job_input {
	msec_t submit;
	msec_t run_time;
	msec_t traced_wait; /* or -1 */
	uint32_t limit_minutes;
	int32_t cpus;
	int32_t nodes; /* 0 for any number */
	uint32_t memory_per_cpu;
	uint32_t kind;
	uint32_t account;
};

/* What a job has of one node. */
struct part {
	int32_t node;
	int32_t cpus;
};

struct job {
	uint32_t id; /* its place in the input, from 1 */
	struct job_input input;
	struct kind *kind;
	uint32_t tier;
	msec_t limit;

	uint64_t turn; /* within its tier */
	uint32_t restarts;
	uint32_t rollbacks;
	msec_t kills_again_at; /* at the earliest, under requeue */

	struct part *parts; /* NULL while it is pending */
	size_t part_count;
	uint32_t *cores; /* part by part */
	struct job **neighbors; /* those that have some of the same cores */
	size_t neighbor_count;
	struct holder *holder;

	bool is_launched;
	bool is_suspended;
	bool has_lent; /* its releasable tokens do not count as used */
	msec_t started_at;
	msec_t works_from; /* while it is in its overhead; otherwise 0 */
	msec_t changed_at; /* its launch, or its last suspend or resume */
	msec_t time_run; /* up to then */
	msec_t first_ran_at; /* or 0 */
	msec_t ends_by; /* going by its time limit */
};

enum timer {
	TIMER_END,
	TIMER_ANSWER,
	TIMER_KILLED,
	TIMER_ELIGIBLE,
	TIMER_WORKS,
	TIMER_COUNT
};

struct settings {
	int64_t policy;
	msec_t handover; /* from a suspend until the nodes confirm the stop */
	int64_t swap_rate; /* MB a second */
	msec_t overhead; /* from a launch until the job works */
	msec_t requeue_delay;
	msec_t kill_pause; /* before one job requeues victims again */
	msec_t exempt_time;
	msec_t backfill_interval; /* 0 without backfill */
	msec_t backfill_window;
	int64_t backfill_jobs;
	int64_t youngest_first;
	int64_t memory_per_node; /* of a job that asks for none */
	msec_t step; /* of the chart of use, at the least */
	int64_t compares_starts; /* with those of the trace */
};

struct model {
	struct settings settings;
	struct node *nodes;
	size_t node_count;
	struct partition *partitions;
	size_t partition_count;
	uint32_t tier_count;
	struct tres *tres;
	size_t tres_count;
	struct traced_account *accounts;
	size_t account_count;
	struct kind *kinds;
	size_t kind_count;
	struct ledger ledger;
	bool lends_memory;

	msec_t now;
	struct job **jobs; /* by id; NULL once it has ended */
	size_t job_count;
	struct job **allocated; /* by `ends_by` */
	size_t allocated_count;
	struct heap timers; /* see model_set_timer() */
	msec_t schedule_at;
	msec_t pass_at;
};

extern struct model model;

/* Whoever takes the timer must check that it still applies. */
extern void model_set_timer(const struct job *job, enum timer timer,
			    msec_t moment);

static inline void model_schedule(msec_t moment)
{
	model.schedule_at = min64(model.schedule_at, moment);
}

static inline const struct account *job_account(const struct job *job)
{
	return model.accounts[job->input.account].in_ledger;
}

static inline bool job_is_working(const struct job *job)
{
	return job->is_launched && !job->works_from && !job->is_suspended;
}

/* The order of the model's `allocated`. */
static inline bool job_ends_before(const struct job *job,
				   const struct job *other)
{
	return (job->ends_by != other->ends_by) ?
		       (job->ends_by < other->ends_by) :
		       (job->id < other->id);
}

static inline msec_t job_done_at(const struct job *job)
{
	return job->changed_at + job->input.run_time - job->time_run;
}

/* Whether Slurm's preempt plugin lets `job` preempt `other`. */
static inline bool job_may_preempt(const struct job *job,
				   const struct job *other)
{
	return (other->tier < job->tier) &&
	       !other->kind->partition->is_protected;
}

/* How many pools a job that has nodes draws on for one want. */
static inline size_t want_pools(const struct want *want, const struct job *job)
{
	return want->tres->is_gres ? job->part_count : 1;
}

/* The index of one of them, in its `total` and `free`. */
static inline int32_t want_pool(const struct want *want, const struct job *job,
				size_t i)
{
	return want->tres->is_gres ? job->parts[i].node : 0;
}

/* What it has of each. */
static inline int64_t want_each(const struct want *want, const struct job *job)
{
	return want->tres->is_gres ? (want->count / job->input.nodes) :
				     want->count;
}

#endif
