/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a job's processes in the state that Slurm believes them to be in.
 *
 * Slurm's suspend and resume messages are unordered and never repeated, and
 * their replies say nothing. So a watch asks the nodes until they agree, and
 * has the message sent again while they do not.
 */
#ifndef RELEASABLE_PROCESS_H
#define RELEASABLE_PROCESS_H

#include "common/util.h"

/* What the steps of a job answered, ORed together. */
enum seen {
	SEEN_RUNNING = 1 << 0,
	SEEN_STOPPED = 1 << 1,
	SEEN_UNSTARTED = 1 << 2, /* not on the node, but it may yet start */
	SEEN_BUSY = 1 << 3, /* connected, but no answer in time */
	SEEN_UNREACHABLE = 1 << 4,
	SEEN_UNPROVEN = 1
		<< 5, /* the stop may have come before a task's exec */
};

/* How long a message may be under way. */
#define MESSAGE_SETTLE SECONDS(10)

struct process {
	bool wants_stopped;
	bool confirmed;
	bool resume_unconfirmed;
	bool resume_may_be_queued; /* on a node, behind a slow suspend */
	bool resume_is_traceable; /* seeing the job run proves it arrived */
	bool asked_too_early; /* for a stop to be believed */
	bool is_redoing; /* a resume is on its way, so as to stop the job anew
			  */
	uint32_t request_id; /* of the question under way, or 0 */
	unsigned seen; /* the last answer */
	uint32_t attempts;
	uint32_t contradictions; /* answers in a row with the opposite state */
	uint32_t audits;
	msec_t ask_at;
	msec_t asked_at;

	msec_t first_told_at; /* 0 if nobody knows */
	msec_t told_at;
	msec_t trust_at; /* until then a late resume could undo a stop */
};

/* For a job that has just started: there is nothing to check. */
extern void process_rest(struct process *process);

/* Slurm has just told the nodes to stop or continue the job. */
extern void process_expect(struct process *process, bool stopped, msec_t now);

/* Nobody knows what the nodes were last told. */
extern void process_doubt(struct process *process, bool stopped, msec_t now);

/* Has a job at rest looked at once. */
extern void process_look(struct process *process, msec_t moment);

/* The nodes are being told to continue a stopped job, only to stop it anew. */
extern void process_redo(struct process *process, msec_t now);

/* While `recovering`, a dead controller's resume may yet undo a stop. */
extern void process_asked(struct process *process, uint32_t request_id,
			  msec_t now, bool recovering);

/* Returns true if the nodes must be told again. */
extern bool process_answer(struct process *process, unsigned seen, msec_t now);

/* If so, a suspend could overtake it. */
static inline bool process_awaits_resume(const struct process *process,
					 msec_t now)
{
	return process->resume_unconfirmed && (now < process->trust_at);
}

/* Whether a resume that was sent may have yet to take effect. */
static inline bool process_is_unsure(const struct process *process, msec_t now)
{
	return process->resume_may_be_queued || (now < process->trust_at);
}

static inline bool process_is_stopped(const struct process *process)
{
	return process->wants_stopped && process->confirmed;
}

#endif
