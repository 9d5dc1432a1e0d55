/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A model of all that surrounds core/: Slurm, gang scheduling, nodes whose
 * messages are late, unordered or lost, and hooks. It tests the decisions only;
 * what Slurm really does is tested by the scenarios.
 */
#ifndef RELEASABLE_WORLD_H
#define RELEASABLE_WORLD_H

#include "../check.h"
#include "core/handover/handover.h"

#define JOBS 6
#define POOLS 3 /* a license, and a GRES on two nodes */
#define POOL_SIZE 10

enum state { UNSUBMITTED, PENDING, RUNNING, SUSPENDED, COMPLETING, DONE };
enum processes { ABSENT, WORKING, STOPPED };

/* The part of a job that Slurm saves, and that a crash sets back. */
struct saved {
	enum state state;
	bool requeued;
	bool launched;
	bool priority_is_zero;
	bool has_record;
	struct saved_state saved;
};

struct job {
	uint32_t id;
	uint32_t rank;
	int cores; /* jobs with the same number overlap */
	int64_t tokens[POOLS];
	bool requeueable;
	bool never_lets_go;

	int runs;
	struct saved slurm;
	struct saved on_disk;
	bool charged;
	bool in_gang;
	bool gang_suspended_it; /* as gang believes */

	enum processes processes;
	bool is_cut_off;
	bool node_is_down; /* Slurm has ended it without a word from its node */
	msec_t launched_at;
	msec_t execs_at; /* a stop before then misses its task */
	bool stop_missed; /* its slurmstepd takes it for stopped */
};

enum happening_kind {
	SUSPEND_ARRIVES,
	RESUME_ARRIVES,
	QUESTION_ARRIVES,
	ANSWER_ARRIVES,
	HOOK_ENDS,
	EPILOG_ENDS,
	NODES_REGISTER,
};

struct happening {
	msec_t at;
	enum happening_kind kind;
	struct job *job;
	struct effect effect;
	unsigned seen;
};

struct world {
	struct ledger ledger;
	char config[512];
	struct pool pools[POOLS];
	struct job jobs[JOBS];
	struct happening *happenings;
	size_t happening_count;
	msec_t now;
	bool is_calm; /* no more faults */
	bool wants_schedule;
	bool talks;
	int64_t events[EVENT_COUNT];
	int64_t missed_stops;
	int64_t orphans;
};

extern struct world world;

#define FOR_EACH(each, jobs) \
	for (struct job *each = (jobs); each < (jobs) + JOBS; each++)
#define SAY(...) \
	((void) (world.talks && printf("%8" PRId64 " ", world.now) && \
		 printf(__VA_ARGS__) && puts("")))

static inline bool is_active(const struct job *job)
{
	return (job->slurm.state == RUNNING) || (job->slurm.state == SUSPENDED);
}

/* slurm.c: the controller. */
extern int64_t slurm_used(int pool);
extern const struct job *slurm_outranker(const struct job *job);
extern void slurm_start_controller(bool after_crash);
extern void slurm_schedule(void);
extern void slurm_suspend(struct job *job, bool by_operator);
extern void slurm_resume(struct job *job, bool by_operator);
extern void slurm_end(struct job *job, enum ending ending, bool requeue);
extern void slurm_clean_up(struct job *job);
extern void slurm_set_node_down(struct job *job);
extern void slurm_run_gang(void);

/* plugin.c: what slurm/ does in the product. */
extern struct holder *plugin_holder(const struct job *job);
extern struct holder *plugin_add_holder(const struct job *job);
extern size_t plugin_shares(const struct job *job, struct token_alloc *allocs);
extern void plugin_read_facts(void);
extern void plugin_keep_books(void);
extern void plugin_pass(void);

/* nodes.c: time, nodes and hooks. */
extern void nodes_expect(enum happening_kind kind, struct job *job,
			 const struct effect *effect);
extern void nodes_launch(struct job *job);
extern void nodes_pass_time(msec_t duration);
extern void nodes_check_tokens(void);

#endif
