/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job's process state: the one answer to "can its processes run?".
 *
 * A message to the nodes only ever leads to a state in which they can. The
 * evidence that leads to STOPPED and GONE is gathered in verify/.
 */
#ifndef RELEASABLE_PROCESS_H
#define RELEASABLE_PROCESS_H

#include "common/enums.h"
#include "common/util.h"

/* What the steps of a job answered, ORed together. */
enum seen {
	SEEN_RUNNING = 1 << 0,
	SEEN_STOPPED = 1 << 1,
	/* Not on the node, but it may yet start. */
	SEEN_UNSTARTED = 1 << 2,
	/* Connected, but no answer in time. */
	SEEN_BUSY = 1 << 3,
	SEEN_UNREACHABLE = 1 << 4,
	/* The stop may have come before a task's exec. */
	SEEN_UNPROVEN = 1 << 5,
	/* The node has no slurmstepd for the batch script. */
	SEEN_NO_LAUNCH = 1 << 6,
	/* A new step is on none of its nodes: its srun has work left to do. */
	SEEN_EMPTY_STEP = 1 << 8,
	/* PreSuspend has failed in this suspension. */
	SEEN_HOOK_FAILED = 1 << 7,
};

/* Where slurmd can report a killed job gone while it is not. */
enum kill_gap {
	KILL_GAP_NONE,
	/* It has yet to fork the batch script's slurmstepd. */
	KILL_GAP_BATCH_HOST,
	/* A step that is in the middle of a suspend takes no signal. */
	KILL_GAP_ALL_NODES,
};

/* What Slurm says of a node. */
struct node_status {
	int32_t index; /* as in a pool */
	bool is_deleted;
	bool is_down; /* or it does not respond */
	bool has_job; /* Slurm has the job running or suspended there */
	bool has_registered; /* with this controller, and it still responds */
	msec_t booted_at;
	msec_t forgotten_at; /* by `releasable forget`, or 0 */
};

/* Slurm has taken the job off this node with no proof that it is gone. */
struct unconfirmed_node {
	char *name;
	struct node_status status;
	msec_t since;
	msec_t silent_at; /* from then on it is named, and DownNodeDelay runs */
	msec_t registered_at;
	msec_t ask_at;
	uint32_t request_id;
	bool is_silent;
	bool has_processes; /* by its last answer */
	bool is_clear; /* likewise */
};

struct step_ref {
	uint32_t step_id;
	uint32_t het_component;
	uint64_t sluid; /* from Slurm 25.05, which run of the job */
};

/* The questions that are put to the job's steps. */
struct inquiry {
	uint32_t request_id; /* of the one under way, or 0 */
	unsigned seen; /* the last answer */
	uint32_t attempts;
	uint32_t contradictions; /* answers in a row with the opposite state */
	uint32_t audits;
	uint32_t step_count; /* the job's, when it was asked */
	bool is_too_early; /* for a stop to be believed */
	msec_t ask_at;
	msec_t asked_at;
};

/* The suspend and resume messages that may be on their way. */
struct messages {
	msec_t first_sent_at; /* 0 if another controller sent it */
	msec_t sent_at;
	uint32_t repeated_stops; /* since the job was last seen stopped */
	msec_t settled_at; /* until then a late resume could undo a stop */
	bool resume_may_be_queued; /* on a node, behind a slow suspend */
	bool resume_is_traceable; /* if the job runs, the resume has arrived */
	bool is_redo; /* the job is resumed only to be stopped anew */
};

/* A stop that is wanted, and has not been sent. */
struct stop_wish {
	msec_t since; /* or 0 */
	bool is_renewed; /* since the last pass looked */
	bool bars_steps;
	msec_t gap_began_at; /* when the job first had no step left, or 0 */
};

struct process {
	enum process_state state;
	struct inquiry inquiry;
	struct messages messages;
	enum kill_gap kill_gap;
	bool is_inherited; /* another controller launched it */
	bool hook_failed; /* PreSuspend did, at its last stop */

	msec_t missing_since; /* its batch script, in every answer; or 0 */
	msec_t launched_at; /* or its Prolog ended; 0 if we saw neither */
	struct stop_wish wish;
	msec_t steps_seen_at; /* earlier steps are known to have begun */
	uint32_t steps_seen; /* and so are this many */

	struct unconfirmed_node *nodes;
	size_t node_count;
	struct step_ref *steps; /* to look for on those */
	size_t step_count;
};

struct process_transition {
	unsigned from; /* a BIT() for each state */
	enum process_state to;
	const char *when;
};

extern const struct process_transition process_transitions[];
extern const size_t process_transition_count;

/* The only way to change `state`, once the holder is set up. */
extern void process_set(struct process *process, enum process_state state);

extern void process_free(struct process *process);

/* Only then may its tokens go to another job. */
static inline bool process_is_idle(const struct process *process)
{
	return BIT(process->state) & (BIT(PROCESS_NOT_LAUNCHED) |
				      BIT(PROCESS_STOPPED) | BIT(PROCESS_GONE));
}

extern bool process_has_silent_node(const struct process *process);

/* The unconfirmed node with this index, or NULL. */
extern const struct unconfirmed_node *
process_find_node(const struct process *process, int32_t index);

#endif
