/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "comment.h"

#include "gres_pools.h"

#define HELD "Held: "
#define SUSPENDED "Suspended: "

static void _write(job_record_t *job, const struct record *record)
{
	char *comment = record_replace(job->system_comment, record);

	xfree(job->system_comment);
	job->system_comment = xstrdup(comment);
	free(comment);
}

extern void comment_send_to_accounting(job_record_t *job)
{
	slurm_selected_step_t step = {
		.array_task_id = NO_VAL,
		.het_job_offset = NO_VAL,
		.step_id = JOB_STEP_ID(job),
	};
	slurmdb_job_cond_t which = {
		.db_flags = SLURMDB_JOB_FLAG_NOTSET,
		.flags = JOBCOND_FLAG_NO_WAIT | JOBCOND_FLAG_NO_DEFAULT_USAGE,
	};
	slurmdb_job_rec_t change = {
		.derived_ec = NO_VAL,
		.system_comment = job->system_comment,
	};
	list_t *changed;

	/* A change that slurmdbd cannot make blocks Slurm's whole queue to it.
	 */
	if (!slurm_with_slurmdbd() || !acct_db_conn || !IS_JOB_IN_DB(job) ||
	    job->het_job_id || !job->system_comment ||
	    strpbrk(job->system_comment, "'\\"))
		return;
	/* By its job id alone, an array's last task would mean all of them. */
	if (job->array_task_id != NO_VAL) {
		step.step_id.job_id = job->array_job_id;
		step.array_task_id = job->array_task_id;
	}
	which.cluster_list = list_create(NULL);
	which.step_list = list_create(NULL);
	list_append(which.cluster_list, slurm_conf.cluster_name);
	list_append(which.step_list, &step);
	changed = acct_storage_g_modify_job(
		acct_db_conn, slurm_conf.slurm_user_id, &which, &change);
	FREE_NULL_LIST(changed);
	FREE_NULL_LIST(which.step_list);
	FREE_NULL_LIST(which.cluster_list);
}

static char *_describe_hold(const struct story *story, const char *tokens)
{
	if (story->cause == CAUSE_SERVER)
		return xstrdup_printf(HELD "waiting for the license server to "
					   "show %s free",
				      tokens);
	if (!story->victim_count)
		return xstrdup_printf(HELD "waiting for %s", tokens);
	return xstrdup_printf(HELD "waiting for %s from job %u%s", tokens,
			      story->victims[0],
			      (story->victim_count > 1) ? " and others" : "");
}

static char *_describe_suspension(const struct holder *holder,
				  const char *tokens)
{
	const struct story *story = &holder->story;
	if (story->phase == PHASE_REACQUIRING)
		return xstrdup_printf(SUSPENDED "taking %s back", tokens);

	switch (story->cause) {
	case CAUSE_PREEMPTED:
		return xstrdup_printf(SUSPENDED "%s lent to job %u", tokens,
				      story->other);
	case CAUSE_CORES:
		if (holder->facts.outranked_by)
			return xstrdup_printf(SUSPENDED "cores taken by job %u",
					      holder->facts.outranked_by);
		return xstrdup(SUSPENDED "waiting for its cores");
	case CAUSE_OPERATOR:
		return xstrdup(SUSPENDED "by an operator");
	case CAUSE_SERVER:
		return xstrdup_printf(SUSPENDED
				      "waiting for the license server "
				      "to show %s free",
				      tokens);
	case CAUSE_HOOK:
		return xstrdup(SUSPENDED "PreResume postponed the resume");
	case CAUSE_NODE:
		return xstrdup(SUSPENDED "waiting for a node");
	default:
		return xstrdup_printf(SUSPENDED "waiting for %s", tokens);
	}
}

extern void comment_set_reason(const struct holder *holder, job_record_t *job)
{
	const struct story *story = &holder->story;
	const char *tokens = holder->share_count ?
				     holder->shares[0].pool.resource->tres :
				     "tokens";
	char *reason = NULL;

	if (story->phase == PHASE_HOLDING)
		reason = _describe_hold(story, tokens);
	else if (holder_is_lent(holder) || (story->phase == PHASE_REACQUIRING))
		reason = _describe_suspension(holder, tokens);
	else if (xstrncmp(job->state_desc, HELD, strlen(HELD)) &&
		 xstrncmp(job->state_desc, SUSPENDED, strlen(SUSPENDED)))
		return; /* Slurm's own */
	xfree(job->state_desc);
	job->state_desc = reason;
}

extern void comment_save(const struct holder *holder, job_record_t *job)
{
	struct record record;

	if (!holder->has_record && !record_is_present(job->system_comment))
		return;
	holder_to_record(holder, &record);
	_write(job,
	       (holder->has_record && record.token_count) ? &record : NULL);
	comment_set_reason(holder, job);

	last_job_update = time(NULL);
	schedule_job_save();
}

/* The record of a pending job, with what it must keep from its last one. */
static void _read_pending(const struct bidder *bidder, struct record *record)
{
	struct story earlier;

	record_parse(bidder->job->system_comment, record);
	earlier = record->story;
	record->token_count = 0;
	record->story = (struct story){
		.phase = PHASE_PENDING,
		.since = ledger.now,
		.rollbacks = earlier.rollbacks,
		.retry_at = earlier.retry_at,
	};

	for (size_t i = 0; i < bidder->wants.count; i++)
		record_add_tokens(record,
				  bidder->wants.shares[i].pool.resource->tres,
				  bidder->wants.shares[i].count);
	for (size_t i = 0; i < bidder->gres_count; i++) {
		const gres_job_state_t *gres = bidder->gres[i]->gres_data;
		char *tres = xstrdup_printf(
			GRES_PREFIX "%s%s%s", bidder->gres[i]->gres_name,
			gres->type_name ? ":" : "",
			gres->type_name ? gres->type_name : "");
		const struct resource *resource = gres_pools_resource(
			bidder->gres[i]->plugin_id, gres->type_name);

		if (!record_tokens(record, resource ? resource->tres : tres))
			record_add_tokens(record,
					  resource ? resource->tres : tres,
					  most(gres->total_gres, 1));
		xfree(tres);
	}
}

extern void comment_pending(const struct bidder *bidder, enum cause cause)
{
	job_record_t *job = bidder->job;
	const struct holder *last_run = ledger_find(&ledger, job->job_id);
	struct record record;

	if (cause ? record_is_pending(job->system_comment, cause) :
		    !record_is_pending(job->system_comment, CAUSE_NONE))
		return;
	/* Its last run's record is still needed. */
	if (last_run || comment_is_observed(job) || !IS_JOB_PENDING(job))
		return;

	_read_pending(bidder, &record);
	record.story.cause = cause;
	_write(job, (record.token_count && (cause || record.story.rollbacks)) ?
			    &record :
			    NULL);
}

extern void comment_observed(const struct bidder *bidder)
{
	struct story *story;
	struct record record;

	_read_pending(bidder, &record);
	story = &record.story;
	story->cause = CAUSE_QUIESCED;
	for (size_t i = 0; i < bidder->bid.candidate_count; i++)
		if (bidder->bid.candidates[i].chosen &&
		    (story->victim_count < RECORD_MAX_VICTIMS))
			story->victims[story->victim_count++] =
				bidder->bid.candidates[i].holder->job_id;
	_write(bidder->job, &record);
}

extern bool comment_is_observed(const job_record_t *job)
{
	return (ledger.config.mode == MODE_OBSERVE) &&
	       record_is_pending(job->system_comment, CAUSE_QUIESCED) &&
	       strstr(job->system_comment, " from=");
}
