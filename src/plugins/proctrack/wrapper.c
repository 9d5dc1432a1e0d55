/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * proctrack/WRAPPED_releasable: loads Slurm's own proctrack/WRAPPED, and runs
 * PreSuspend and PostResume around the signals of a suspend. Built once for
 * each wrapped plugin. Slurm looks for "cgroup" in the name, so that is kept.
 */
#include "node.h"

#include "src/common/plugin.h"
#include "src/interfaces/acct_gather.h"

#include "forked_tasks.h"
#include "node_config.h"
#include "report.h"
#include "suspension.h"

EXPORTED const char plugin_name[] =
	"Process tracking by " WRAPPED ", with suspend and resume hooks";
EXPORTED const char plugin_type[] = "proctrack/" WRAPPED "_releasable";
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

static struct {
	int (*create)(stepd_step_rec_t *step);
	int (*add)(stepd_step_rec_t *step, pid_t pid);
	int (*signal)(uint64_t id, int signal);
	int (*destroy)(uint64_t id);
	uint64_t (*find)(pid_t pid);
	bool (*has_pid)(uint64_t id, pid_t pid);
	int (*wait)(uint64_t id);
	int (*get_pids)(uint64_t id, pid_t **pids, int *count);
#if HAVE_WAIT_FOR_ANY_TASK
	int (*wait_for_any_task)(stepd_step_rec_t *step,
				 stepd_step_task_info_t **ended, bool block);
#endif
} wrapped;

static const char *symbols[] = {
	"proctrack_p_create",
	"proctrack_p_add",
	"proctrack_p_signal",
	"proctrack_p_destroy",
	"proctrack_p_find",
	"proctrack_p_has_pid",
	"proctrack_p_wait",
	"proctrack_p_get_pids",
#if HAVE_WAIT_FOR_ANY_TASK
	"proctrack_p_wait_for_any_task",
#endif
};

static plugin_context_t *context;
static stepd_step_rec_t *our_step;
static stepd_step_rec_t *unseen_step; /* the same, under linuxproc only */

EXPORTED int init(void)
{
	context = plugin_context_create("proctrack", "proctrack/" WRAPPED,
					(void **) &wrapped, symbols,
					sizeof(symbols));
	if (running_in_slurmd())
		node_config_keep();
	return context ? SLURM_SUCCESS :
			 error("releasable: cannot load proctrack/" WRAPPED);
}

EXPORTED fini_result_t fini(void)
{
	if (context)
		plugin_context_destroy(context);
	context = NULL;
	return FINI_SUCCESS;
}

EXPORTED int proctrack_p_create(stepd_step_rec_t *step)
{
	our_step = step;
	node_config_keep();
	if (!strcmp(WRAPPED, "linuxproc"))
		unseen_step = step;
	return wrapped.create(step);
}

EXPORTED int proctrack_p_signal(uint64_t id, int signal)
{
	int rc;

	/* Slurm pauses accounting for a suspend, and not for a user's signal.
	 */
	if (our_step && (signal == SIGTSTP) && acct_gather_suspend_test())
		suspension_begin(our_step);
	/* A task that is killed first could lose its children to init. */
	if (signal != SIGKILL)
		forked_tasks_signal(unseen_step, signal);
	rc = wrapped.signal(id, signal);
	if (signal == SIGKILL)
		forked_tasks_signal(unseen_step, signal);
	if (our_step && (signal == SIGCONT) && !acct_gather_suspend_test())
		suspension_end(our_step);
	return rc;
}

EXPORTED int proctrack_p_add(stepd_step_rec_t *step, pid_t pid)
{
	return wrapped.add(step, pid);
}

EXPORTED int proctrack_p_destroy(uint64_t id)
{
	unseen_step = NULL;
	return wrapped.destroy(id);
}

EXPORTED uint64_t proctrack_p_find(pid_t pid)
{
	return wrapped.find(pid);
}

EXPORTED bool proctrack_p_has_pid(uint64_t id, pid_t pid)
{
	return wrapped.has_pid(id, pid);
}

EXPORTED int proctrack_p_wait(uint64_t id)
{
	return wrapped.wait(id);
}

EXPORTED int proctrack_p_get_pids(uint64_t id, pid_t **pids, int *count)
{
	int rc = wrapped.get_pids(id, pids, count);

	/* The controller takes a step with no process for one that is starting.
	 */
	if (!*count && forked_tasks_list_stopped(unseen_step, pids, count))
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
	return wrapped.wait_for_any_task(step, ended, block);
}
#endif
