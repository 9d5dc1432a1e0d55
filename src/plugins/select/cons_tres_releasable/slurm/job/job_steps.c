/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/job_steps.h"

#include "src/interfaces/cred.h"

#include "common/queued_steps.h"
#include "core/verify/starting_steps.h"

enum bar {
	BAR_NONE,
	/* srun queues, and can be woken. Only for a job that has no step. */
	BAR_CPUS,
	/* srun asks again at once, so BAR_CPUS takes over as soon as it can. */
	BAR_PROLOG,
};

/* A job stays on the list until its queued sruns have been woken. */
struct barred_job {
	uint32_t job_id;
	enum bar bar;
};

static struct barred_job *barred;
static size_t barred_count;
static bool saved_bars_are_lifted;

extern msec_t job_steps_start_time(void)
{
	/* srun gives slurmd the last two to answer; Slurm's times are cut. */
	return SECONDS(1 + cred_expiration() + slurm_conf.msg_timeout +
		       slurm_conf.batch_start_timeout);
}

extern bool job_steps_have_wrapper(void)
{
	return xstrstr(slurm_conf.proctrack_type, "_releasable");
}

extern bool job_steps_have_stepmgr(const job_record_t *job)
{
	return (job->bit_flags & STEPMGR_ENABLED) && job_steps_have_wrapper();
}

extern bool job_steps_are_hidden(const job_record_t *job)
{
	return (job->bit_flags & STEPMGR_ENABLED) && !job_steps_have_wrapper();
}

/* No step is created once a stop is wanted. */
static msec_t _last_creation_by_stepmgr(const job_record_t *job)
{
	const struct holder *holder = ledger_find(&ledger, job->job_id);

	return (holder && holder->process.wish.since) ?
		       holder->process.wish.since :
		       ledger.now;
}

static int _note_step(void *item, void *argument)
{
	const step_record_t *step = item;
	struct holder_info *info = argument;
	uint32_t id = step->step_id.step_id;

	info->has_queued_step |= id == SLURM_PENDING_STEP;
	if (id > SLURM_MAX_NORMAL_STEP_ID)
		return 0;
	info->step_count = MAX(info->step_count, id + 1);
	info->steps_start_by =
		max64(info->steps_start_by, clock_from_slurm(step->start_time) +
						    job_steps_start_time());
	return 0;
}

extern void job_steps_read(struct holder_info *info, const job_record_t *job)
{
	info->step_count = 0;
	info->steps_start_by = 0;
	info->has_queued_step = false;
	info->last_step_at =
		job->next_step_id ? clock_from_slurm(job->time_last_active) : 0;
	if (job_steps_have_stepmgr(job))
		info->steps_start_by =
			_last_creation_by_stepmgr(job) + job_steps_start_time();
	else if (job->next_step_id && job->step_list)
		list_for_each_ro(job->step_list, _note_step, info);
}

static int _is_created(void *item, void *unused)
{
	const step_record_t *step = item;

	(void) unused;
	return step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID;
}

static int _uses_cpus(void *item, void *unused)
{
	const step_record_t *step = item;

	return _is_created(item, unused) &&
	       !(step->flags & (SSF_OVERLAP_FORCE | SSF_EXT_LAUNCHER));
}

static bool _has_step(const job_record_t *job, ListFindF is_meant)
{
	return job->step_list &&
	       list_find_first(job->step_list, is_meant, NULL);
}

/* With no step on them, Slurm's own count is zero. */
static void _occupy_cpus(job_record_t *job, bool occupied)
{
	job_resources_t *resources = job->job_resrcs;

	if (!resources || !resources->cpus || !resources->cpus_used ||
	    _has_step(job, _uses_cpus))
		return;
	for (uint32_t i = 0; i < resources->nhosts; i++)
		resources->cpus_used[i] = occupied ? resources->cpus[i] : 0;
}

static void _set_bar(struct barred_job *entry, job_record_t *job, enum bar bar)
{
	if ((bar == entry->bar) || !job->details)
		return;
	if (entry->bar == BAR_CPUS)
		_occupy_cpus(job, false);
	else if ((entry->bar == BAR_PROLOG) && job->details->prolog_running)
		job->details->prolog_running--;

	if (bar == BAR_CPUS)
		_occupy_cpus(job, true);
	else if (bar == BAR_PROLOG)
		job->details->prolog_running++;
	entry->bar = bar;
}

static enum bar _wanted_bar(const job_record_t *job)
{
	const struct holder *holder = ledger_find(&ledger, job->job_id);

	if (!holder || !starting_steps_are_barred(holder) ||
	    !IS_JOB_RUNNING(job) || holder->info.has_stepmgr)
		return BAR_NONE;
	return _has_step(job, _is_created) ? BAR_PROLOG : BAR_CPUS;
}

/* Returns whether the job stays on the list. */
static bool _advance(struct barred_job *entry)
{
	job_record_t *job = find_job_record(entry->job_id);

	if (!job)
		return false;
	_set_bar(entry, job, _wanted_bar(job));
	if (entry->bar || IS_JOB_SUSPENDED(job))
		return true;
	if (IS_JOB_RUNNING(job) && job->step_list && queued_steps_wake(job))
		last_job_update = time(NULL);
	return false;
}

static struct barred_job *_find(uint32_t job_id)
{
	for (size_t i = 0; i < barred_count; i++)
		if (barred[i].job_id == job_id)
			return &barred[i];
	return NULL;
}

static void _add(uint32_t job_id)
{
	struct barred_job entry = { job_id, BAR_NONE };

	if (!_find(job_id))
		APPEND(barred, barred_count, entry);
}

/* Slurm itself drops a BAR_PROLOG when it starts. */
static void _lift_saved_bars(void)
{
	job_record_t *job;

	FOR_EACH(job, job_list) {
		if (!IS_JOB_RUNNING(job) && !IS_JOB_SUSPENDED(job))
			continue;
		_occupy_cpus(job, false);
		if (ledger_find(&ledger, job->job_id) && job->next_step_id &&
		    !_has_step(job, _is_created))
			_add(job->job_id);
	}
	saved_bars_are_lifted = true;
}

extern void job_steps_apply_bars(void)
{
	size_t kept = 0;

	if (!saved_bars_are_lifted)
		_lift_saved_bars();
	for (size_t i = 0; i < ledger.holder_count; i++)
		if (starting_steps_are_barred(ledger.holders[i]))
			_add(ledger.holders[i]->job_id);
	for (size_t i = 0; i < barred_count; i++)
		if (_advance(&barred[i]))
			barred[kept++] = barred[i];
	barred_count = kept;
}

extern void job_steps_lift_bar(job_record_t *job)
{
	struct barred_job *entry = _find(job->job_id);

	if (entry)
		_set_bar(entry, job, BAR_NONE);
}

extern void job_steps_forget_bars(void)
{
	barred_count = 0;
	saved_bars_are_lifted = false;
}
