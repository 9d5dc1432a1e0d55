/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A model of all that surrounds core/: Slurm, gang scheduling, nodes whose
 * messages are late, unordered or lost, hooks and a license server. It tests
 * the decisions only; what Slurm really does is tested by the scenarios.
 */
#ifndef RELEASABLE_WORLD_H
#define RELEASABLE_WORLD_H

#include "../check.h"
#include "core/handover/job_end.h"

#define JOBS 6
#define NODES 4
#define POOLS 3 /* a license, and a GRES on each of the first two nodes */
#define POOL_SIZE 10
#define LIMIT 7 /* on the license, for the jobs of one account */

enum state { UNSUBMITTED, PENDING, RUNNING, SUSPENDED, COMPLETING, DONE };
enum tasks { ABSENT, WORKING, STOPPED };

/* The part of a job that Slurm saves, and that a crash sets back. */
struct job_record {
	enum state state;
	unsigned nodes; /* a BIT() for each; the lowest is the batch host */
	unsigned completing_on;
	uint32_t restarts;
	uint32_t steps;
	msec_t started_at;
	msec_t newest_step_at;
	msec_t charged_at;
	msec_t lent_at;
	bool requeued;
	bool launched;
	bool by_hand; /* an operator had a part in its last suspension */
	bool priority_is_zero;
	char *comment; /* shared with `on_disk`; see world_keep() */
};

/* What a job really has on a node. */
struct presence {
	enum tasks tasks;
	int run;
	enum swap swap;
	int64_t swapped;
	bool hook_failed;
	bool stop_missed; /* its slurmstepd takes it for stopped */
	bool kill_missed;
	bool is_overlooked; /* Slurm alone has given its memory to another */
	bool is_unsaved;
	bool is_stray; /* a crash has lost its start */
};

struct job {
	uint32_t id;
	uint32_t rank;
	int cores; /* jobs with the same number overlap */
	int64_t tokens[POOLS];
	bool is_wide; /* it takes two nodes */
	bool no_kill;
	bool requeueable;
	bool is_never_queued_again; /* so a rollback suspends it, as an srun */
	bool is_suspendable;
	bool is_limited;
	bool never_lets_go;
	int64_t memory; /* on each of its nodes */
	bool pins_memory;
	int account; /* see owners.c */
	int64_t extra; /* license tokens that it checks out unasked */

	uint32_t taken_by; /* the job that it was last suspended for */
	int64_t taken_in; /* the world's `changes` at that time */

	struct job_record slurm;
	struct job_record on_disk;
	struct record record; /* what `comment` will be made of */
	bool record_changed;
	bool has_record;
	bool charged;
	bool in_gang;
	bool gang_suspended_it; /* as gang believes */
	bool script_reported;
	enum phase announced;

	struct presence on[NODES];
	int runs;

	msec_t launched_at;
	msec_t boots_until;

	msec_t execs_at; /* a stop or a kill before then can miss it */
};

struct node {
	bool is_cut_off;
	bool is_down; /* in Slurm */
	bool is_down_on_disk;
	bool must_register; /* before Slurm gives it a job, once it was DOWN */
	msec_t booted_at;
	msec_t slurmd_started_at;
	msec_t forgotten_at;
};

enum happening_kind {
	SUSPEND_ARRIVES,
	RESUME_ARRIVES,
	ABORT_ARRIVES,
	KILL_ARRIVES,
	NODE_REGISTERS,
	QUESTION_ARRIVES,
	ANSWER_ARRIVES,
	HOOK_ENDS,
	SERVER_ANSWERS,
	ALL_HAVE_REGISTERED,
};

struct happening {
	msec_t at;
	enum happening_kind kind;
	struct job *job;
	int node;
	uint32_t job_id;
	enum effect_kind question;
	uint32_t request_id;
	bool looks_for_launch;
	bool is_for_gres;
	unsigned seen;
	struct memory_alloc memory[NODES];
	size_t memory_count;
	const char *answer; /* of the server, or NULL if it fails */
};

/* How often the model got somewhere. One that never does proves nothing. */
struct tally {
	int64_t events[EVENT_COUNT];
	int64_t reports[REPORT_COUNT];
	int64_t transitions[PHASE_COUNT][PHASE_COUNT];
	int64_t reclaims;
	int64_t retries;
	int64_t for_owners;
	int64_t for_headroom;
	int64_t kept;
	int64_t waits_for_server;
	int64_t waits_for_limit;
	int64_t swaps[SWAP_COUNT];
	int64_t waits_for_memory;
	int64_t missed_stops;
	int64_t missed_kills;
	int64_t lost_jobs;
	int64_t lost_files;
	int64_t past_runs;
	int64_t steps;
};

struct world {
	struct ledger ledger;
	char config[1024];
	struct pool pools[POOLS];
	struct job jobs[JOBS];
	struct node nodes[NODES];
	char *state_file; /* NULL if it is damaged */
	char **kept;
	size_t kept_count;
	struct happening *happenings;
	size_t happening_count;
	struct {
		bool counts[2]; /* the license, and the GRES */
		bool is_faulty; /* it fails, and gives old and empty answers */
		bool has_outsiders; /* desktops, and jobs that take more than
				       they ask for */
		bool gives_pids;
		int64_t desktops[2];
		const char *last_answer;
	} server;
	bool has_headroom;
	bool has_owners;
	bool lends_memory;
	int64_t memory_spare;
	unsigned nodes_without_swap;
	int64_t changes; /* how often a job has come or gone, or anyone has
			    stepped in */

	msec_t now;
	int core_sets; /* with many, jobs compete for tokens alone */
	bool all_have_registered;
	bool is_calm; /* no more faults */
	bool wants_schedule;
	bool talks;
	struct tally tally;
};

extern struct world world;

#define FOR_EACH(each, jobs) \
	for (struct job *each = (jobs); each < (jobs) + JOBS; each++)
#define FOR_EACH_NODE(node, nodes) \
	for (int node = 0; node < NODES; node++) \
		if ((nodes) & BIT(node))
#define SAY(...) \
	((void) (world.talks && printf("%8" PRId64 " ", world.now) && \
		 printf(__VA_ARGS__) && puts("")))

#define ALL_NODES (BIT(NODES) - 1)

static inline bool is_active(const struct job *job)
{
	return (job->slurm.state == RUNNING) || (job->slurm.state == SUSPENDED);
}

static inline int batch_host(const struct job *job)
{
	return __builtin_ctz(job->slurm.nodes);
}

/* The nodes on which the job's tasks are in this state. */
static inline unsigned nodes_with(const struct job *job, enum tasks tasks)
{
	unsigned nodes = 0;

	FOR_EACH_NODE(node, ALL_NODES)
		nodes |= (job->on[node].tasks == tasks) ? BIT(node) : 0;
	return nodes;
}

/* Frees `text` when the history is over. */
static inline char *world_keep(char *text)
{
	APPEND(world.kept, world.kept_count, text);
	return text;
}

/* controller.c: Slurm's jobs. */
extern int64_t slurm_used(int pool);
extern int64_t slurm_used_of_limit(void);
extern const struct job *slurm_outranker(const struct job *job);
extern bool slurm_has_cores_for(const struct job *job);
extern void slurm_schedule(void);
extern void slurm_suspend(struct job *job, bool by_operator);
extern void slurm_resume(struct job *job, bool by_operator);
extern void slurm_end(struct job *job, enum ending ending, bool requeue);
extern void slurm_node_is_done(struct job *job, int node);
extern void slurm_set_node_down(int node);
extern void slurm_run_gang(void);

/* restart.c: what is saved, and a start from that. */
extern void restart_save(void);
extern void restart_controller(bool after_crash);

/* plugin.c: what slurm/ does in the product. */
extern const char *const node_names[NODES];
extern struct job *plugin_job(uint32_t job_id);
extern struct holder *plugin_holder(const struct job *job);
extern struct holder *plugin_add_holder(const struct job *job);
extern struct token_list plugin_tokens(const int64_t *counts,
				       struct tokens *room);
extern struct token_list plugin_limits(const struct job *job);
extern struct node_status plugin_node_status(const char *name, uint32_t job_id);
extern void plugin_note_steps(struct holder *holder);
extern void plugin_note_node(struct holder *holder, int node);
extern void plugin_read_facts(void);
extern void plugin_keep_books(void);
extern void plugin_pass(void);

/* nodes.c: time, nodes and hooks. */
extern void nodes_expect(enum happening_kind kind, struct job *job,
			 unsigned nodes);
extern void nodes_ask(const struct effect *effect, int node);
extern void nodes_launch(struct job *job);
extern void nodes_register(int node);
extern void nodes_pass_time(msec_t duration);

/* server.c: the license server. */
extern void server_invent(void);
extern int64_t server_in_use(bool of_gres);
extern const char *server_answer(void);
extern void server_deliver(const struct happening *happening);
extern void server_read_job(struct holder *holder, const struct job *job);
extern void server_move_desktops(void);
extern void server_calm_down(void);

/* owners.c: accounts and their shares. */
#define ACCOUNTS 4
#define OWNERS " Owners=a:50%,a1:3,b:4"
extern void owners_describe(void);
extern const struct account *owners_account(const struct job *job);
/* Whether the job keeps its department within its share, and waits for a
 * borrower. */
extern bool owners_is_kept_waiting(const struct job *job);

/* memory.c: the nodes' memory and swap. */
extern void memory_invent(void);
extern void memory_invent_job(struct job *job);
extern struct node_memory memory_of_node(int32_t node);
extern struct memory_list memory_on(const struct job *job, unsigned nodes);
extern void memory_note_start(const struct job *job);
extern void memory_answer(struct happening *question);
extern void memory_deliver(struct happening *answer);
extern bool memory_keeps_waiting(const struct job *job);
extern void memory_check(void);

/* promises.c */
extern void promises_check_tokens(void);

/* The job has just been allocated. */
extern void promises_check_start(const struct job *job);

/* The job is being suspended for a lender. */
extern void promises_check_turns(struct job *job, const struct job *lender);
/* Ends the faults. Every victim must resume, and every job finish. */
extern void promises_drain(void);

/* steps.c: what users, operators and faults do. */
extern void steps_invent_job(struct job *job, uint32_t id);
extern void steps_finish(struct job *job);
extern void steps_reconnect(int node);
extern void steps_take_one(void);

#endif
