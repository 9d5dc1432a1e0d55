/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The entry points that differ from select/cons_tres. They only route; all the
 * others are Slurm's own, linked in unchanged.
 */
#include "slurm/schedule/job_test.h"
#include "slurm/log/event_log.h"
#include "slurm/job/callbacks.h"
#include "slurm/job/job_steps.h"
#include "slurm/job/victim_nodes.h"
#include "slurm/startup/state_file.h"
#include "slurm/startup/startup.h"
#include "slurm/stock.h"
#include "slurm/tres/job_memory.h"
#include "slurm/worker.h"

EXPORTED const char plugin_name[] =
	"Trackable resources with releasable licenses";
EXPORTED const char plugin_type[] = "select/cons_tres_releasable";
EXPORTED const uint32_t plugin_id = RELEASABLE_PLUGIN_ID;
EXPORTED const uint32_t plugin_version = SLURM_VERSION_NUMBER;

/* Also runs in clients, and when another plugin is chosen: start nothing. */
EXPORTED int init(void)
{
	return stock_init();
}

EXPORTED fini_result_t fini(void)
{
	worker_stop();
	state_file_flush();
	event_log_flush();
	stock_fini();
	return FINI_SUCCESS;
}

EXPORTED int select_p_node_init(void)
{
	startup_begin();
	job_steps_forget_bars();
	victim_nodes_forget();
	return stock_node_init();
}

EXPORTED int select_p_reconfigure(void)
{
	return startup_reconfigure();
}

EXPORTED int select_p_job_test(job_record_t *job, bitstr_t *nodes,
			       uint32_t min_nodes, uint32_t max_nodes,
			       uint32_t req_nodes, uint16_t mode,
			       list_t *candidates, list_t **preemptees,
			       resv_exc_t *excluded, will_run_data_t *will_run)
{
	struct job_test test = {
		.job = job,
		.nodes = nodes,
		.min_nodes = min_nodes,
		.max_nodes = max_nodes,
		.req_nodes = req_nodes,
		.mode = mode,
		.candidates = candidates,
		.preemptees = preemptees,
		.excluded = excluded,
		.will_run = will_run,
	};

	return job_test_run(&test);
}

EXPORTED int select_p_job_begin(job_record_t *job)
{
	int rc = stock_job_begin(job);

	return rc ? rc : job_test_begin(job);
}

EXPORTED int select_p_select_nodeinfo_set(job_record_t *job)
{
	return ledger_is_ready ? on_job_start(job) : startup_add_job(job);
}

EXPORTED int select_p_select_nodeinfo_set_all(void)
{
	return job_memory_publish();
}

EXPORTED int select_p_job_resized(job_record_t *job, node_record_t *node)
{
	return ledger_is_ready ? on_job_resize(job, node) :
				 stock_job_resized(job, node);
}

EXPORTED int select_p_job_fini(job_record_t *job)
{
	job_steps_lift_bar(job);
	victim_nodes_release();
	return ledger_is_ready ? on_job_end(job) : stock_job_fini(job);
}

EXPORTED int select_p_job_suspend(job_record_t *job, bool indefinite)
{
	return ledger_is_ready ? on_job_suspend(job, indefinite) :
				 startup_suspend(job, indefinite);
}

EXPORTED int select_p_job_resume(job_record_t *job, bool indefinite)
{
	return ledger_is_ready ? on_job_resume(job, indefinite) :
				 startup_resume(job, indefinite);
}
