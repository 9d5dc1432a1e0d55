/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "watch.h"

#define FIRST_RETRY 4
#define LONGEST_RETRY SECONDS(1)
#define RESEND_AFTER SECONDS(1)
#define STOPPED_AUDIT_INTERVAL SECONDS(10)

/* A late suspend would stop a running job; these look for that. */
static const msec_t running_audits[] = { SECONDS(2), WATCH_SETTLE };

static void _restart(struct watch *watch, bool stopped, msec_t now)
{
	*watch = (struct watch){
		.wants_stopped = stopped,
		.ask_at = now,
		.told_at = now,
		.trust_at = watch->trust_at,
		.resume_may_be_queued = watch->resume_may_be_queued,
	};
}

extern void watch_rest(struct watch *watch)
{
	*watch = (struct watch){ .confirmed = true, .ask_at = NEVER };
}

extern void watch_expect(struct watch *watch, bool stopped, msec_t now)
{
	bool was_stopped = watch_is_stopped(watch);

	_restart(watch, stopped, now);
	watch->first_told_at = now;
	/* An answer from before the message arrives is a wasted one. */
	watch->ask_at += FIRST_RETRY;
	if (!stopped) {
		watch->resume_unconfirmed = true;
		watch->resume_is_traceable =
			was_stopped && !watch_is_unsure(watch, now);
		watch->resume_may_be_queued = true;
		watch->trust_at = now + WATCH_SETTLE;
	}
}

extern void watch_doubt(struct watch *watch, bool stopped, msec_t now)
{
	_restart(watch, stopped, now);
}

extern void watch_look(struct watch *watch, msec_t moment)
{
	watch->ask_at = moment;
	watch->audits = LENGTH(running_audits);
}

extern void watch_redo(struct watch *watch, msec_t now)
{
	_restart(watch, true, now);
	watch->ask_at += FIRST_RETRY;
	watch->first_told_at = now;
	watch->is_redoing = watch->resume_may_be_queued = true;
	watch->trust_at = now + WATCH_SETTLE;
}

extern void watch_asked(struct watch *watch, uint32_t ticket, msec_t now,
			bool recovering)
{
	watch->ticket = ticket;
	watch->asked_at = now;
	watch->asked_too_early = recovering || (now < watch->trust_at);
	watch->ask_at = NEVER;
}

static void _confirm(struct watch *watch, msec_t now)
{
	watch->confirmed = true;
	watch->attempts = 0;
	if (watch->wants_stopped) {
		watch->ask_at = now + STOPPED_AUDIT_INTERVAL;
		return;
	}
	if (watch->resume_is_traceable)
		watch->trust_at = 0;
	watch->resume_may_be_queued = now < watch->trust_at;
	watch->resume_unconfirmed = watch->resume_is_traceable = false;
	watch->ask_at = (watch->audits < LENGTH(running_audits)) ?
				(now + running_audits[watch->audits++]) :
				NEVER;
}

static bool _tell_again(struct watch *watch, msec_t now)
{
	if (now < watch->told_at + RESEND_AFTER)
		return false;
	watch->told_at = now;
	watch->attempts = watch->audits = 0;
	if (!watch->wants_stopped) {
		watch->resume_unconfirmed = true;
		watch->resume_is_traceable = false;
		watch->resume_may_be_queued = true;
		watch->trust_at = now + WATCH_SETTLE;
	}
	return true;
}

static void _ask_again(struct watch *watch, msec_t now)
{
	watch->ask_at =
		now + backoff(FIRST_RETRY, watch->attempts++, LONGEST_RETRY);
}

/* Returns true once the resume has arrived everywhere, or is given up. */
static bool _advance_redo(struct watch *watch, msec_t now)
{
	if (!(watch->seen & ~SEEN_RUNNING)) {
		watch->resume_may_be_queued = false;
		watch->trust_at = 0;
	}
	if (!(watch->is_redoing = now < watch->trust_at)) {
		watch->told_at = now;
		watch->attempts = 0;
	}
	_ask_again(watch, now);
	return !watch->is_redoing;
}

extern bool watch_answer(struct watch *watch, unsigned seen, msec_t now)
{
	unsigned opposite = watch->wants_stopped ? SEEN_RUNNING : SEEN_STOPPED;
	unsigned unknown = SEEN_BUSY | SEEN_UNREACHABLE |
			   (watch->wants_stopped ? SEEN_UNSTARTED : 0);
	bool too_early, tell = false;

	watch->ticket = 0;
	watch->seen = seen;
	if (watch->is_redoing)
		return _advance_redo(watch, now);
	/* A node acts on what it has queued only now that the stop is over. */
	if (watch->wants_stopped && watch->resume_may_be_queued &&
	    (seen == SEEN_STOPPED)) {
		watch->resume_may_be_queued = false;
		watch->trust_at = now + WATCH_SETTLE;
	}
	too_early = watch->wants_stopped &&
		    (watch->asked_too_early || (now < watch->trust_at));
	if (seen & opposite) {
		watch->confirmed = false;
		watch->contradictions++;
		tell = _tell_again(watch, now);
	} else {
		watch->contradictions = 0;
		/* A stopped job stays stopped while its node is silent. */
		if (watch_is_stopped(watch) ||
		    !((seen & unknown) || too_early)) {
			_confirm(watch, now);
			return false;
		}
	}
	_ask_again(watch, now);
	return tell;
}
