/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * proctrack/WRAPPED_releasable: loads Slurm's own proctrack/WRAPPED, and makes
 * a suspension whole: hooks around it, its signals to every process, and no new
 * step. Built once for each wrapped plugin. Slurm looks for "cgroup" in the
 * name, so that is kept.
 */
#include "node.h"

#include "src/interfaces/acct_gather.h"

#include "forked_tasks.h"
#include "job_tokens.h"
#include "lent_memory.h"
#include "node_config.h"
#include "report.h"
#include "signals.h"
#include "stepmgr.h"
#include "suspension.h"
#include "tracker.h"

EXPORTED const char plugin_name[] =
	"Process tracking by " WRAPPED ", with suspend and resume hooks";
EXPORTED const char plugin_type[] = "proctrack/" WRAPPED "_releasable";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static stepd_step_rec_t *our_step;

EXPORTED int init(void)
{
	struct config config;

	if (running_in_slurmd()) {
		node_config_keep(&config);
		config_free(&config);
	}
	return tracker_load() ?
		       SLURM_SUCCESS :
		       error("releasable: cannot load proctrack/" WRAPPED);
}

EXPORTED fini_result_t fini(void)
{
	tracker_unload();
	return FINI_SUCCESS;
}

EXPORTED int proctrack_p_create(stepd_step_rec_t *step)
{
	struct config config;

	our_step = step;
	node_config_keep(&config);
	lent_memory_step_begins(step, &config);
	if (step->flags & LAUNCH_NO_ALLOC)
		node_config_export_path(step);
	else if (job_tokens_were_requested(step, &config))
		signals_keep_orphans(step);
	config_free(&config);
	return tracker.create(step);
}

EXPORTED int proctrack_p_signal(uint64_t id, int signal)
{
	/* Slurm pauses accounting for a suspend, and not for a user's signal.
	 */
	bool suspends = (signal == SIGTSTP) && acct_gather_suspend_test();
	bool resumes = (signal == SIGCONT) && !acct_gather_suspend_test();
	stepd_step_rec_t *step = our_step;
	int rc;

	if (!step)
		return tracker.signal(id, signal);
	if (signal == SIGNAL_BAR_STEPS) {
		stepmgr_bar_briefly();
		return SLURM_SUCCESS;
	}
	if (suspends) {
		stepmgr_suspend();
		suspension_begin(step);
	}
	if ((signal == SIGCONT) || (signal == SIGKILL))
		lent_memory_thaws();
	rc = suspension_has_tokens() ? signals_send_to_all(step, signal) :
				       signals_send(step, signal);
	if ((signal == SIGSTOP) && suspension_has_tokens())
		lent_memory_stopped();
	if (resumes) {
		suspension_end(step);
		stepmgr_resume(step);
	}
	return rc;
}

EXPORTED int proctrack_p_add(stepd_step_rec_t *step, pid_t pid)
{
	return tracker.add(step, pid);
}

EXPORTED int proctrack_p_destroy(uint64_t id)
{
	our_step = NULL;
	stepmgr_end();
	lent_memory_step_ends();
	return tracker.destroy(id);
}

EXPORTED uint64_t proctrack_p_find(pid_t pid)
{
	return tracker.find(pid);
}

EXPORTED bool proctrack_p_has_pid(uint64_t id, pid_t pid)
{
	return tracker.has_pid(id, pid);
}

EXPORTED int proctrack_p_wait(uint64_t id)
{
	return tracker.wait(id);
}

EXPORTED int proctrack_p_get_pids(uint64_t id, pid_t **pids, int *count)
{
	int rc = tracker_list(id, pids, count);

	/* The controller takes a step with no process for one that is starting.
	 */
	if (!*count && our_step &&
	    forked_tasks_list_stopped(our_step, pids, count))
		rc = SLURM_SUCCESS;
	if (!rc)
		report_append_to(pids, count);
	return rc;
}

#if HAVE_WAIT_FOR_ANY_TASK
EXPORTED int proctrack_p_wait_for_any_task(stepd_step_rec_t *step,
					   stepd_step_task_info_t **ended,
					   bool block)
{
	return tracker.wait_for_any_task(step, ended, block);
}
#endif
