/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/process.h"

#define FIRST_RETRY 4
#define LONGEST_RETRY SECONDS(1)
#define RESEND_AFTER SECONDS(1)
#define STOPPED_AUDIT_INTERVAL SECONDS(10)

/* A late suspend would stop a running job; these look for that. */
static const msec_t running_audits[] = { SECONDS(2), MESSAGE_SETTLE };

static void _restart(struct process *process, bool stopped, msec_t now)
{
	*process = (struct process){
		.wants_stopped = stopped,
		.ask_at = now,
		.told_at = now,
		.trust_at = process->trust_at,
		.resume_may_be_queued = process->resume_may_be_queued,
	};
}

extern void process_rest(struct process *process)
{
	*process = (struct process){ .confirmed = true, .ask_at = NEVER };
}

extern void process_expect(struct process *process, bool stopped, msec_t now)
{
	bool was_stopped = process_is_stopped(process);

	_restart(process, stopped, now);
	process->first_told_at = now;
	/* An answer from before the message arrives is a wasted one. */
	process->ask_at += FIRST_RETRY;
	if (!stopped) {
		process->resume_unconfirmed = true;
		process->resume_is_traceable =
			was_stopped && !process_is_unsure(process, now);
		process->resume_may_be_queued = true;
		process->trust_at = now + MESSAGE_SETTLE;
	}
}

extern void process_doubt(struct process *process, bool stopped, msec_t now)
{
	_restart(process, stopped, now);
}

extern void process_look(struct process *process, msec_t moment)
{
	process->ask_at = moment;
	process->audits = LENGTH(running_audits);
}

extern void process_redo(struct process *process, msec_t now)
{
	_restart(process, true, now);
	process->ask_at += FIRST_RETRY;
	process->first_told_at = now;
	process->is_redoing = process->resume_may_be_queued = true;
	process->trust_at = now + MESSAGE_SETTLE;
}

extern void process_asked(struct process *process, uint32_t request_id,
			  msec_t now, bool recovering)
{
	process->request_id = request_id;
	process->asked_at = now;
	process->asked_too_early = recovering || (now < process->trust_at);
	process->ask_at = NEVER;
}

static void _confirm(struct process *process, msec_t now)
{
	process->confirmed = true;
	process->attempts = 0;
	if (process->wants_stopped) {
		process->ask_at = now + STOPPED_AUDIT_INTERVAL;
		return;
	}
	if (process->resume_is_traceable)
		process->trust_at = 0;
	process->resume_may_be_queued = now < process->trust_at;
	process->resume_unconfirmed = process->resume_is_traceable = false;
	process->ask_at = (process->audits < LENGTH(running_audits)) ?
				  (now + running_audits[process->audits++]) :
				  NEVER;
}

static bool _tell_again(struct process *process, msec_t now)
{
	if (now < process->told_at + RESEND_AFTER)
		return false;
	process->told_at = now;
	process->attempts = process->audits = 0;
	if (!process->wants_stopped) {
		process->resume_unconfirmed = true;
		process->resume_is_traceable = false;
		process->resume_may_be_queued = true;
		process->trust_at = now + MESSAGE_SETTLE;
	}
	return true;
}

static void _ask_again(struct process *process, msec_t now)
{
	process->ask_at =
		now + backoff(FIRST_RETRY, process->attempts++, LONGEST_RETRY);
}

/* Returns true once the resume has arrived everywhere, or is given up. */
static bool _advance_redo(struct process *process, msec_t now)
{
	if (!(process->seen & ~SEEN_RUNNING)) {
		process->resume_may_be_queued = false;
		process->trust_at = 0;
	}
	if (!(process->is_redoing = now < process->trust_at)) {
		process->told_at = now;
		process->attempts = 0;
	}
	_ask_again(process, now);
	return !process->is_redoing;
}

extern bool process_answer(struct process *process, unsigned seen, msec_t now)
{
	unsigned opposite =
		process->wants_stopped ? SEEN_RUNNING : SEEN_STOPPED;
	unsigned unknown = SEEN_BUSY | SEEN_UNREACHABLE |
			   (process->wants_stopped ? SEEN_UNSTARTED : 0);
	bool too_early, tell = false;

	process->request_id = 0;
	process->seen = seen;
	if (process->is_redoing)
		return _advance_redo(process, now);
	/* A node acts on what it has queued only now that the stop is over. */
	if (process->wants_stopped && process->resume_may_be_queued &&
	    (seen == SEEN_STOPPED)) {
		process->resume_may_be_queued = false;
		process->trust_at = now + MESSAGE_SETTLE;
	}
	too_early = process->wants_stopped &&
		    (process->asked_too_early || (now < process->trust_at));
	if (seen & opposite) {
		process->confirmed = false;
		process->contradictions++;
		tell = _tell_again(process, now);
	} else {
		process->contradictions = 0;
		/* A stopped job stays stopped while its node is silent. */
		if (process_is_stopped(process) ||
		    !((seen & unknown) || too_early)) {
			_confirm(process, now);
			return false;
		}
	}
	_ask_again(process, now);
	return tell;
}
