/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Keeps a live job's processes in the state that Slurm believes them to be in.
 *
 * Slurm's suspend and resume messages are unordered and never repeated, and
 * their replies say nothing. So the steps are asked until they agree, and the
 * message is sent again while they do not.
 */
#ifndef RELEASABLE_STOP_AND_RESUME_H
#define RELEASABLE_STOP_AND_RESUME_H

#include "core/verify/starting_steps.h"

/* How long a message may be under way. */
#define MESSAGE_SETTLE SECONDS(10)

/* Slurm is about to launch the job. Its steps are asked at `ask_at`. */
extern void verify_launch(struct process *process, msec_t now, msec_t ask_at,
			  bool only_once);

/* Slurm is about to tell the nodes to stop the job, or to continue it. */
extern void verify_stop(struct process *process, msec_t now);
extern void verify_resume(struct process *process, msec_t now);

/* slurmd keeps that resume, behind its suspend, until after the launch. */
extern void verify_resume_unlaunched(struct process *process);

/* The nodes are being told to continue a stopped job, only to stop it anew. */
extern void verify_redo(struct process *process, msec_t now);

/* Starts the questions over; the first is due at `moment`. */
extern void verify_anew(struct process *process, msec_t moment);

/* While `recovering`, a dead controller's resume may yet undo a stop. */
extern void verify_asked(struct holder *holder, uint32_t request_id, msec_t now,
			 bool recovering);

enum finding {
	FINDING_NONE,
	FINDING_TELL_AGAIN,
	/* Then call verify_accept_stop(), verify_redo() or verify_anew(). */
	FINDING_UNPROVEN_STOP,
};

/* Without `may_resume`, a job that is found stopped is left so. */
extern enum finding verify_answer(struct holder *holder, unsigned seen,
				  msec_t now, bool may_resume);
extern void verify_accept_stop(struct process *process, msec_t now);

/* Whether a suspend could overtake a resume. */
extern bool verify_awaits_resume(const struct process *process, msec_t now);

/* When the steps should next be asked. */
extern msec_t verify_next_question(const struct holder *holder, msec_t now);

#endif
