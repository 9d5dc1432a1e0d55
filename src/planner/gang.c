/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/gang.h"

#include "planner/callbacks.h"

static bool _is_shadowed(const struct job *job)
{
	FOR_EACH(other, job->neighbors, job->neighbor_count)
		if (((*other)->tier > job->tier) && !(*other)->is_suspended)
			return true;
	return false;
}

extern void gang_review(struct job *job)
{
	/* The plugin takes a job out of gang scheduling, and resumes it itself.
	 */
	bool is_in_gang =
		!job->holder || (job->holder->saved.phase == PHASE_RUNNING);

	if (_is_shadowed(job) ?
		    (!job->is_suspended && callbacks_suspend(job)) :
		    (job->is_suspended && is_in_gang && callbacks_resume(job)))
		gang_review_below(job);
}

extern void gang_review_below(const struct job *job)
{
	for (uint32_t tier = job->tier - 1; job->neighbor_count && tier; tier--)
		FOR_EACH(other, job->neighbors, job->neighbor_count)
			if ((*other)->tier == tier)
				gang_review(*other);
}
