/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/preempt_candidates.h"

/*
 * The last job that found every candidate protected. A queue is full of its
 * likes, and looking at each holder for each of them would slow every cycle.
 */
static struct {
	uint64_t revision; /* of the ledger; 0 if there is none */
	const slurmctld_resv_t *reservation;
	job_record_t **outranked; /* only ever compared */
	size_t outranked_count;
	struct token_request request;
	bool could_kill;
} last;

/* Slurm's candidates mostly come in the ledger's order. */
static struct holder *_find_holder(struct pending_job *pending, uint32_t job_id)
{
	size_t *passed = &pending->holders_passed;

	if (*passed && (ledger.holders[*passed - 1]->job_id >= job_id))
		return ledger_find(&ledger, job_id);
	while ((*passed < ledger.holder_count) &&
	       (ledger.holders[*passed]->job_id <= job_id))
		if (ledger.holders[(*passed)++]->job_id == job_id)
			return ledger.holders[*passed - 1]->past_run ?
				       NULL :
				       ledger.holders[*passed - 1];
	return NULL;
}

static enum preempt_mode _mode(job_record_t *job)
{
	switch (slurm_job_preempt_mode(job)) {
	case PREEMPT_MODE_SUSPEND:
		return PREEMPT_SUSPEND;
	case PREEMPT_MODE_REQUEUE:
	case PREEMPT_MODE_CANCEL:
		return PREEMPT_KILL;
	default:
		return PREEMPT_OFF;
	}
}

static int _add_candidate(void *item, void *argument)
{
	struct pending_job *pending = argument;
	job_record_t *job = item;
	struct holder *holder = _find_holder(pending, job->job_id);
	struct rival rival = {
		.mode = _mode(job),
		.is_configuring = IS_JOB_CONFIGURING(job),
		.in_other_reservation =
			job->resv_ptr && job->resv_ptr->license_list &&
			(job->resv_ptr != pending->job->resv_ptr),
	};

	pending->could_kill |= rival.mode == PREEMPT_KILL;
	if (holder)
		request_outranks(&pending->request, holder, rival);
	return 0;
}

static int _differs(void *job, void *next)
{
	return job != *(*(job_record_t ***) next)++;
}

static bool _is_like_last(const struct pending_job *pending)
{
	job_record_t **next = last.outranked;

	return (last.revision == ledger_revision(&ledger)) &&
	       (ledger.now < last.request.protection_ends) &&
	       request_is_reusable(&pending->request) &&
	       (last.reservation == pending->job->resv_ptr) &&
	       (last.outranked_count ==
		(size_t) list_count(pending->outranked)) &&
	       !list_find_first_ro(pending->outranked, _differs, &next);
}

static void _remember(const struct pending_job *pending)
{
	job_record_t *job;

	last.revision = last.outranked_count = 0;
	if (!request_is_reusable(&pending->request))
		return;
	last.revision = ledger_revision(&ledger);
	last.reservation = pending->job->resv_ptr;
	last.could_kill = pending->could_kill;
	request_copy_candidates(&last.request, &pending->request);
	FOR_EACH(job, pending->outranked)
		APPEND(last.outranked, last.outranked_count, job);
}

extern void pending_add_candidates(struct pending_job *pending)
{
	struct token_request *request = &pending->request;
	size_t listed;

	if (pending->has_candidates)
		return;
	pending->has_candidates = true;
	if (pending->outranked && _is_like_last(pending)) {
		request_copy_candidates(request, &last.request);
		pending->could_kill = last.could_kill;
	} else if (pending->outranked) {
		list_for_each_ro(pending->outranked, _add_candidate, pending);
		_remember(pending);
	}
	listed = request->candidate_count;
	request_add_unlisted(request);
	for (size_t i = listed; i < request->candidate_count; i++)
		pending->could_kill |= request->candidates[i].loses_work;
}

static bool _may_use(int32_t node, void *nodes)
{
	return nodes && (node < bit_size(nodes)) && bit_test(nodes, node);
}

extern struct verdict pending_judge(struct pending_job *pending)
{
	struct verdict verdict =
		request_judge(&pending->request, &pending->wants);

	if (request_meets_last_run(&ledger, pending->job->job_id,
				   pending->job->restart_cnt, _may_use,
				   pending->nodes))
		return (struct verdict){ .refusal = CAUSE_CLAIMED };
	if (!verdict.refusal || pending->has_candidates ||
	    !(pending->outranked || ledger.shares.table_count ||
	      ledger.servers.view_count))
		return verdict;
	pending_add_candidates(pending);
	return request_judge(&pending->request, &pending->wants);
}
