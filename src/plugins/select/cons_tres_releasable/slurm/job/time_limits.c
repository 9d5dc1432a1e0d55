/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/time_limits.h"

static uint32_t _minutes(const job_record_t *job)
{
	const part_record_t *partition = job->part_ptr;

	if (job->time_limit != NO_VAL)
		return job->time_limit;
	if (!partition)
		return INFINITE;
	return (partition->default_time != NO_VAL) ? partition->default_time :
						     partition->max_time;
}

extern msec_t time_limits_left(const job_record_t *job)
{
	uint32_t minutes = _minutes(job);
	/* A hold costs a job no time. */
	bool has_run = !IS_JOB_PENDING(job) && !IS_JOB_CONFIGURING(job);

	if (minutes == INFINITE)
		return NEVER;
	if (has_run && IS_JOB_RUNNING(job))
		return SECONDS(max64(0, job->end_time - time(NULL)));
	return SECONDS(max64(0, (60 * (int64_t) minutes) -
					(has_run ? job->pre_sus_time : 0)));
}

static bool _is_on(const slurmctld_resv_t *reservation, bitstr_t *nodes)
{
	/* A floating reservation's start moves along with the clock. */
	return !(reservation->flags & RESERVE_FLAG_TIME_FLOAT) &&
	       reservation->node_bitmap &&
	       (bit_size(reservation->node_bitmap) == bit_size(nodes)) &&
	       bit_overlap_any(reservation->node_bitmap, nodes);
}

extern msec_t time_limits_slack(const job_record_t *job, bitstr_t *nodes)
{
	const slurmctld_resv_t *own = job->resv_ptr;
	slurmctld_resv_t *other;
	msec_t left, ends_at, slack = NEVER;

	if (!resv_list || !list_count(resv_list))
		return NEVER;
	left = time_limits_left(job);
	ends_at = (left == NEVER) ? NEVER : (SECONDS(time(NULL)) + left);
	if (own && !(own->flags & RESERVE_FLAG_FLEX))
		slack = max64(0, SECONDS(own->end_time) - ends_at);
	/* It is not pushed into one that its time limit reaches already. */
	FOR_EACH(other, resv_list)
		if (nodes && (other != own) &&
		    (SECONDS(other->start_time) >= ends_at) &&
		    _is_on(other, nodes))
			slack = min64(slack,
				      SECONDS(other->start_time) - ends_at);
	return slack;
}
