/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/comment.h"

#include "core/state/job_record.h"
#include "slurm/tres/gres_pools.h"

#define HELD "Held: "
#define SUSPENDED "Suspended: "

extern enum record_result comment_read(const job_record_t *job,
				       struct record *record)
{
	enum record_result result = record_parse(job->system_comment, record);

	record_shift_times(record, -clock_to_wall());
	return result;
}

/* Leaves `record` on the wall clock. */
static void _write(job_record_t *job, struct record *record)
{
	char *comment;

	if (record)
		record_shift_times(record, clock_to_wall());
	comment = record_replace(job->system_comment, record);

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

	/* A change that slurmdbd cannot make blocks Slurm's queue to it. */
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

static char *_describe_hold(const struct saved_state *saved, const char *tokens)
{
	if (saved->cause == CAUSE_SERVER)
		return xstrdup_printf(HELD "waiting for the license server to "
					   "show %s free",
				      tokens);
	if (saved->cause == CAUSE_BOOT)
		return xstrdup(HELD "waiting for its nodes to boot");
	if (saved->cause == CAUSE_MEMORY)
		return xstrdup(HELD "waiting for memory to move to swap");
	if (!saved->victim_count)
		return xstrdup_printf(HELD "waiting for %s", tokens);
	return xstrdup_printf(HELD "waiting for %s from job %u%s", tokens,
			      saved->victims[0],
			      (saved->victim_count > 1) ? " and others" : "");
}

static char *_describe_suspension(const struct holder *holder,
				  const char *tokens)
{
	const struct saved_state *saved = &holder->saved;
	if (saved->phase == PHASE_REACQUIRING)
		return xstrdup_printf(SUSPENDED "taking %s back", tokens);

	if ((saved->phase == PHASE_DRAINING) && (saved->cause == CAUSE_SERVER))
		return xstrdup_printf(
			SUSPENDED
			"the license server has yet to show %s given back",
			tokens);
	switch (saved->cause) {
	case CAUSE_PREEMPTED:
		return xstrdup_printf(SUSPENDED "%s lent to job %u", tokens,
				      saved->other);
	case CAUSE_HEADROOM:
		return xstrdup_printf(
			SUSPENDED "%s kept free for use outside Slurm", tokens);
	case CAUSE_OWNER:
	case CAUSE_RECLAIMED:
		return xstrdup_printf(SUSPENDED "%s taken back by job %u",
				      tokens, saved->other);
	case CAUSE_BACKOFF:
		return xstrdup_printf(
			SUSPENDED "%s was not released, and it will ask again",
			tokens);
	case CAUSE_LIMIT:
		return xstrdup_printf(SUSPENDED
				      "waiting for room under a limit on %s",
				      tokens);
	case CAUSE_CORES:
		if (holder->info.outranked_by)
			return xstrdup_printf(SUSPENDED "cores taken by job %u",
					      holder->info.outranked_by);
		return xstrdup(SUSPENDED "waiting for its cores");
	case CAUSE_MEMORY:
		return xstrdup(SUSPENDED "waiting for its memory");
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
	const struct saved_state *saved = &holder->saved;
	const char *tokens = holder->alloc_count ?
				     holder->allocs[0].pool.resource->tres :
				     "tokens";
	char *reason = NULL;

	if (saved->phase == PHASE_HOLDING)
		reason = _describe_hold(saved, tokens);
	else if ((holder->info.status == STATUS_SUSPENDED) &&
		 (holder_is_lent(holder) ||
		  (saved->phase == PHASE_REACQUIRING)))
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
	job_record_of(&ledger, holder, &record);
	_write(job,
	       (holder->has_record && record.token_count) ? &record : NULL);
	comment_set_reason(holder, job);

	last_job_update = time(NULL);
	schedule_job_save();
}

/* The record of a pending job, with what it must keep from its last one. */
static void _read_pending(const struct pending_job *pending,
			  struct record *record)
{
	struct saved_state earlier;

	comment_read(pending->job, record);
	earlier = record->saved;
	record->token_count = record->node_count = 0;
	record->has_process = false;
	record->saved = (struct saved_state){
		.phase = PHASE_PENDING,
		.since = ledger.now,
		.rollbacks = earlier.rollbacks,
		.retry_at = earlier.retry_at,
	};

	for (size_t i = 0; i < pending->wants.count; i++)
		record_add_tokens(record,
				  pending->wants.items[i].pool.resource->tres,
				  pending->wants.items[i].count);
	for (size_t i = 0; i < pending->gres_count; i++) {
		const gres_job_state_t *gres = pending->gres[i]->gres_data;
		char *tres = xstrdup_printf(
			GRES_PREFIX "%s%s%s", pending->gres[i]->gres_name,
			gres->type_name ? ":" : "",
			gres->type_name ? gres->type_name : "");
		const struct resource *resource = gres_pools_resource(
			pending->gres[i]->plugin_id, gres->type_name);

		if (!record_tokens(record, resource ? resource->tres : tres))
			record_add_tokens(record,
					  resource ? resource->tres : tres,
					  max64(gres->total_gres, 1));
		xfree(tres);
	}
}

extern void comment_pending(const struct pending_job *pending, enum cause cause)
{
	job_record_t *job = pending->job;
	const struct holder *last_run = ledger_find(&ledger, job->job_id);
	struct record record;

	if (cause ? record_is_pending(job->system_comment, cause) :
		    !record_is_pending(job->system_comment, CAUSE_NONE))
		return;
	/* Its last run's record is still needed. */
	if (last_run || comment_is_observed(job) || !IS_JOB_PENDING(job))
		return;

	_read_pending(pending, &record);
	record.saved.cause = cause;
	if (cause == CAUSE_MEMORY)
		record.saved.swap = pending->swap;
	if (cause == CAUSE_NODE)
		job_record_add_silent_nodes(&ledger, &record);
	_write(job, (record.token_count && (cause || record.saved.rollbacks)) ?
			    &record :
			    NULL);
}

extern void comment_renew_silent_nodes(void)
{
	struct record record;
	job_record_t *job;

	FOR_EACH(job, job_list) {
		if (!record_is_pending(job->system_comment, CAUSE_NODE) ||
		    (comment_read(job, &record) != RECORD_FOUND))
			continue;
		record.node_count = 0;
		job_record_add_silent_nodes(&ledger, &record);
		_write(job, &record);
		last_job_update = time(NULL);
	}
}

extern void comment_shift_times(msec_t step)
{
	struct record record;
	job_record_t *job;

	FOR_EACH(job, job_list) {
		if (IS_JOB_COMPLETED(job) ||
		    (comment_read(job, &record) != RECORD_FOUND))
			continue;
		record_shift_times(&record, step);
		_write(job, &record);
	}
	last_job_update = time(NULL);
	schedule_job_save();
}

extern void comment_observed(const struct pending_job *pending)
{
	struct saved_state *saved;
	struct record record;

	_read_pending(pending, &record);
	saved = &record.saved;
	saved->cause = CAUSE_QUIESCED;
	for (size_t i = 0; i < pending->request.candidate_count; i++)
		if (pending->request.candidates[i].chosen &&
		    (saved->victim_count < RECORD_MAX_VICTIMS))
			saved->victims[saved->victim_count++] =
				pending->request.candidates[i].holder->job_id;
	_write(pending->job, &record);
}

extern bool comment_is_observed(const job_record_t *job)
{
	return (ledger.config.mode == MODE_OBSERVE) &&
	       record_is_pending(job->system_comment, CAUSE_QUIESCED) &&
	       strstr(job->system_comment, " from=");
}
