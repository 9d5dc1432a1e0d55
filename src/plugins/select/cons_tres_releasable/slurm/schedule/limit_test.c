/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/limit_test.h"

#include "slurm/schedule/preempt_candidates.h"
#include "slurm/tres/limit_counters.h"
#include "slurm/tres/limits.h"

#include "src/slurmctld/acct_policy.h"

static bool _candidates_could_make_room(struct pending_job *pending)
{
	struct token_list limits =
		limits_of_pending(pending->job, &pending->wants);
	bool could = false;

	for (size_t i = 0; i < limits.count; i++) {
		const struct tokens *limit = &limits.items[i];

		if (limit->count <= limit->free)
			continue;
		pending_add_candidates(pending);
		could = limits_held_by_candidates(&pending->request,
						  limit->pool) >=
			limit->count - limit->free;
		if (!could)
			break;
	}
	free(limits.items);
	return could;
}

extern bool limit_test_is_hopeless(struct pending_job *pending)
{
	job_record_t *job = pending->job;

	/* Slurm checks again after the test, and sets the job's reason anew. */
	if (!job->tres_req_cnt ||
	    (job->tres_req_cnt[TRES_ARRAY_CPU] > job->details->min_cpus) ||
	    acct_policy_job_runnable_post_select(job, job->tres_req_cnt, false))
		return false;

	/* No placement takes less of these than the job asks for. */
	switch (job->state_reason) {
	case WAIT_ASSOC_GRP_CPU:
	case WAIT_QOS_GRP_CPU:
	case WAIT_QOS_MAX_CPU_PER_ACCT:
	case WAIT_QOS_MAX_CPU_PER_USER:
		return true;
	case WAIT_ASSOC_GRP_GRES:
	case WAIT_ASSOC_GRP_LIC:
	case WAIT_QOS_GRP_GRES:
	case WAIT_QOS_GRP_LIC:
	case WAIT_QOS_MAX_GRES_PER_ACCT:
	case WAIT_QOS_MAX_GRES_PER_USER:
	case WAIT_QOS_MAX_LIC_PER_ACCT:
	case WAIT_QOS_MAX_LIC_PER_USER:
		return !_candidates_could_make_room(pending);
	default:
		return false;
	}
}

static void _read_limits(struct pending_job *pending)
{
	struct token_list limits =
		limits_of_pending(pending->job, &pending->wants);

	request_set_limits(&pending->request, &limits);
}

extern void limit_test_read(struct pending_job *pending)
{
	if (limits_are_enforced() && ledger_moving(&ledger))
		_read_limits(pending);
}

extern bool limit_test_lacks_room(struct pending_job *pending)
{
	struct token_request *request = &pending->request;

	_read_limits(pending);
	for (size_t i = 0; i < request->limits.count; i++) {
		const struct tokens *limit = &request->limits.items[i];

		if (limit->count >
		    limit->free - request_withheld(request, limit->pool)) {
			limits_read_candidates(request);
			return true;
		}
	}
	return false;
}
