/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What comes of trying to start a pending job now. */
#ifndef RELEASABLE_PLANNER_ATTEMPT_H
#define RELEASABLE_PLANNER_ATTEMPT_H

#include "planner/model.h"

enum attempt { ATTEMPT_STARTED, ATTEMPT_NO_TOKENS, ATTEMPT_NO_NODES };

/* Slurm's own test. It can leave out the licenses that the plugin judges. */
static inline bool attempt_has_licenses(const struct kind *kind,
					bool with_releasable)
{
	FOR_EACH(want, kind->wants, kind->want_count)
		if (!want->tres->is_gres && (want->count > *want->tres->free) &&
		    (with_releasable || !want->tres->resource))
			return false;
	return true;
}

/* Whether `other` may be preempted now. If only later, `job` is tried then. */
static inline bool attempt_is_candidate(const struct job *job,
					const struct job *other)
{
	msec_t exempt_until = other->started_at + model.settings.exempt_time;

	if (!job_may_preempt(job, other))
		return false;
	if (model.now < exempt_until)
		model_schedule(exempt_until);
	return model.now >= exempt_until;
}

#endif
