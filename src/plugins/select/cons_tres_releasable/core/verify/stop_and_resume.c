/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/stop_and_resume.h"

#define FIRST_RETRY 4
#define LONGEST_RETRY SECONDS(1)
#define RESEND_AFTER SECONDS(1)
#define LONGEST_RESEND SECONDS(8)
#define STOPPED_AUDIT_INTERVAL SECONDS(10)
#define UNSTARTED_AUDIT_INTERVAL SECONDS(3)

/*
 * slurmd deletes a job's script if it is asked about the job in the instant
 * before the new slurmstepd listens. So a job is left alone until a while after
 * its Prolog, and then asked about seldom until its script runs.
 */
#define LAUNCH_QUIET SECONDS(1)

/* A late suspend would stop a running job; these look for that. */
static const msec_t running_audits[] = { SECONDS(2), MESSAGE_SETTLE };

extern void verify_anew(struct process *process, msec_t moment)
{
	process->inquiry = (struct inquiry){ .ask_at = moment };
}

extern void verify_launch(struct process *process, msec_t now, msec_t ask_at,
			  bool only_once)
{
	bool may_be_queued = process->messages.resume_may_be_queued;

	ASSERT(process->state == PROCESS_NOT_LAUNCHED);
	process_set(process, PROCESS_RUNNING);
	process->is_inherited = false;
	process->launched_at = now;
	process->steps_seen_at = 0;
	process->messages = (struct messages){
		.sent_at = now,
		.resume_may_be_queued = may_be_queued,
		.settled_at = may_be_queued ? (now + MESSAGE_SETTLE) : 0,
	};
	verify_anew(process, ask_at);
	process->inquiry.audits = only_once ? LENGTH(running_audits) : 0;
}

static void _sent(struct process *process, enum process_state state, msec_t now)
{
	struct messages *messages = &process->messages;

	process_set(process, state);
	messages->sent_at = now;
	messages->is_redo = messages->resume_is_traceable = false;
	if (state == PROCESS_RESUME_SENT) {
		messages->resume_may_be_queued = true;
		messages->settled_at = now + MESSAGE_SETTLE;
	}
}

static void _first_sent(struct process *process, enum process_state state,
			msec_t now)
{
	_sent(process, state, now);
	process->messages.first_sent_at = now;
	process->messages.repeated_stops = 0;
	process->wish = (struct stop_wish){ 0 };
	/* An answer from before the message arrives is a wasted one. */
	verify_anew(process, now + FIRST_RETRY);
}

extern void verify_stop(struct process *process, msec_t now)
{
	_first_sent(process, PROCESS_STOP_SENT, now);
}

extern void verify_resume(struct process *process, msec_t now)
{
	struct messages *messages = &process->messages;
	bool is_traceable = (process->state == PROCESS_STOPPED) &&
			    !messages->resume_may_be_queued &&
			    (now >= messages->settled_at);

	_first_sent(process, PROCESS_RESUME_SENT, now);
	messages->resume_is_traceable = is_traceable;
}

extern void verify_resume_unlaunched(struct process *process)
{
	process->messages.resume_may_be_queued = true;
}

extern void verify_redo(struct process *process, msec_t now)
{
	_first_sent(process, PROCESS_RESUME_SENT, now);
	process->messages.is_redo = true;
}

extern void verify_asked(struct holder *holder, uint32_t request_id, msec_t now,
			 bool recovering)
{
	struct inquiry *inquiry = &holder->process.inquiry;

	ASSERT(request_id && !inquiry->request_id);
	inquiry->request_id = request_id;
	inquiry->asked_at = now;
	inquiry->step_count = holder->info.step_count;
	inquiry->is_too_early =
		recovering || (now < holder->process.messages.settled_at);
	inquiry->ask_at = NEVER;
}

extern void verify_accept_stop(struct process *process, msec_t now)
{
	ASSERT(!process->node_count);
	process_set(process, PROCESS_STOPPED);
	process->messages.repeated_stops = 0;
	process->inquiry.attempts = 0;
	process->inquiry.ask_at = now + STOPPED_AUDIT_INTERVAL;
}

static void _accept_running(struct holder *holder, msec_t now)
{
	struct inquiry *inquiry = &holder->process.inquiry;
	struct messages *messages = &holder->process.messages;

	process_set(&holder->process, PROCESS_RUNNING);
	if (messages->resume_is_traceable)
		messages->settled_at = 0;
	messages->resume_may_be_queued = now < messages->settled_at;
	messages->resume_is_traceable = false;

	inquiry->attempts = 0;
	if (holder->info.is_batch && (inquiry->seen & SEEN_UNSTARTED))
		inquiry->ask_at = now + UNSTARTED_AUDIT_INTERVAL;
	else if (inquiry->audits < LENGTH(running_audits))
		inquiry->ask_at = now + running_audits[inquiry->audits++];
	else
		inquiry->ask_at = NEVER;
}

static void _ask_again(struct inquiry *inquiry, msec_t now)
{
	inquiry->ask_at =
		now + backoff(FIRST_RETRY, inquiry->attempts++, LONGEST_RETRY);
}

static enum finding _tell_again(struct process *process,
				enum process_state state, msec_t now)
{
	_sent(process, state, now);
	process->inquiry.attempts = process->inquiry.audits = 0;
	_ask_again(&process->inquiry, now);
	return FINDING_TELL_AGAIN;
}

/*
 * The stop is sent once the resume has arrived everywhere, or is given up, and
 * every srun has launched its step.
 */
static enum finding _answer_to_redo(struct process *process, bool awaits_step,
				    msec_t now)
{
	struct messages *messages = &process->messages;

	if (!(process->inquiry.seen & ~SEEN_RUNNING)) {
		messages->resume_may_be_queued = false;
		messages->settled_at = 0;
	}
	if ((now >= messages->settled_at) && !awaits_step)
		return _tell_again(process, PROCESS_STOP_SENT, now);
	_ask_again(&process->inquiry, now);
	return FINDING_NONE;
}

/*
 * A slurmd that has launched no step of the job sits on a suspend for 10 s. It
 * then carries out each repeat too, even after a resume, so send few.
 */
static enum finding _contradicted(struct process *process,
				  enum process_state remedy, bool may_tell,
				  msec_t now)
{
	struct messages *messages = &process->messages;
	msec_t pause =
		backoff(RESEND_AFTER, messages->repeated_stops, LONGEST_RESEND);

	process->inquiry.contradictions++;
	if (may_tell && (now >= messages->sent_at + pause)) {
		messages->repeated_stops += remedy == PROCESS_STOP_SENT;
		return _tell_again(process, remedy, now);
	}
	_ask_again(&process->inquiry, now);
	return FINDING_NONE;
}

static enum finding _answer_to_stop(struct process *process, bool is_unproven,
				    msec_t now)
{
	struct inquiry *inquiry = &process->inquiry;
	struct messages *messages = &process->messages;

	/* A node acts on what it has queued only now that the stop is over. */
	if (messages->resume_may_be_queued && (inquiry->seen == SEEN_STOPPED)) {
		messages->resume_may_be_queued = false;
		messages->settled_at = now + MESSAGE_SETTLE;
	}
	if (inquiry->seen & SEEN_RUNNING) {
		if (process->state != PROCESS_STOP_SENT)
			process_set(process, PROCESS_RUNNING);
		return _contradicted(process, PROCESS_STOP_SENT, true, now);
	}

	inquiry->contradictions = 0;
	/* A stopped job stays stopped while its node is silent. */
	if (process->state != PROCESS_STOPPED) {
		if ((inquiry->seen & ~SEEN_STOPPED) || inquiry->is_too_early ||
		    (now < messages->settled_at)) {
			_ask_again(inquiry, now);
			return FINDING_NONE;
		}
		if (is_unproven)
			return FINDING_UNPROVEN_STOP;
	}
	verify_accept_stop(process, now);
	return FINDING_NONE;
}

static enum finding _answer_to_resume(struct holder *holder, bool may_resume,
				      msec_t now)
{
	struct process *process = &holder->process;

	if (process->inquiry.seen & SEEN_STOPPED)
		return _contradicted(process, PROCESS_RESUME_SENT, may_resume,
				     now);
	process->inquiry.contradictions = 0;
	if (process->inquiry.seen & (SEEN_BUSY | SEEN_UNREACHABLE))
		_ask_again(&process->inquiry, now);
	else
		_accept_running(holder, now);
	return FINDING_NONE;
}

extern enum finding verify_answer(struct holder *holder, unsigned seen,
				  msec_t now, bool may_resume)
{
	struct process *process = &holder->process;
	struct inquiry *inquiry = &process->inquiry;
	/* An operator's suspend is carried out as Slurm would. */
	bool awaits_step =
		(seen & SEEN_EMPTY_STEP) && !holder_is_operator_held(holder);

	ASSERT(inquiry->request_id &&
	       (holder->info.status <= STATUS_SUSPENDED));
	inquiry->request_id = 0;
	inquiry->seen = seen & ~(SEEN_UNPROVEN | SEEN_EMPTY_STEP);
	if (!(seen & ~(SEEN_RUNNING | SEEN_STOPPED))) {
		process->steps_seen_at = inquiry->asked_at;
		process->steps_seen = inquiry->step_count;
	}

	if (holder->info.status == STATUS_RUNNING)
		return _answer_to_resume(holder, may_resume, now);
	if (process->messages.is_redo)
		return _answer_to_redo(process, awaits_step, now);
	/* Slurm sends no suspend to a node that it has taken the job off. */
	if (process->node_count)
		inquiry->seen |= SEEN_UNREACHABLE;
	return _answer_to_stop(process, awaits_step || (seen & SEEN_UNPROVEN),
			       now);
}

extern bool verify_awaits_resume(const struct process *process, msec_t now)
{
	return ((process->state == PROCESS_RESUME_SENT) ||
		(process->state == PROCESS_UNKNOWN)) &&
	       (now < process->messages.settled_at);
}

static msec_t _quiet_until(const struct holder *holder)
{
	const struct process *process = &holder->process;

	if (!holder->info.is_batch || process->steps_seen_at ||
	    holder->info.step_count)
		return 0;
	if (holder->info.may_be_in_prolog)
		return NEVER;
	if (process->inquiry.seen & SEEN_UNSTARTED)
		return max64(process->inquiry.asked_at, process->launched_at) +
		       LAUNCH_QUIET;
	return process->launched_at ? (process->launched_at + LAUNCH_QUIET) : 0;
}

extern msec_t verify_next_question(const struct holder *holder, msec_t now)
{
	const struct inquiry *inquiry = &holder->process.inquiry;

	if (inquiry->request_id)
		return NEVER;
	return max64(min64(inquiry->ask_at,
			   starting_steps_next_question(holder, now)),
		     _quiet_until(holder));
}
