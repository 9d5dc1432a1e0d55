/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/recovery.h"

#include "slurm/actions.h"
#include "slurm/startup/read_config.h"

#define LONGEST_PAUSE SECONDS(15)
#define TIME_TO_KILL SECONDS(1)
#define POLL 50

static bool registration_was_requested, had_jobs;
static msec_t ends_at;

extern void recovery_begin(void)
{
	static bool is_first = true;

	/* The process before a reconfigure saved all its state. */
	ledger.recovering = ledger.config.resource_count &&
			    !(is_first && getenv("SLURMCTLD_RECONF"));
	is_first = registration_was_requested = false;
	had_jobs = list_count(job_list);
	/* Only a refusal tells us again when a pending job's back-off ends. */
	if (ledger.config.resource_count)
		ledger.schedule_at = ledger.now;
}

static bitstr_t *_unheard_nodes(void)
{
	bitstr_t *nodes = bit_alloc(node_record_count);
	node_record_t *node;

	for (int i = 0; (node = next_node(&i)); i++)
		if (!node->slurmd_start_time && !IS_NODE_DOWN(node) &&
		    !IS_NODE_FUTURE(node) && !IS_NODE_NO_RESPOND(node) &&
		    !IS_NODE_POWERED_DOWN(node) &&
		    !IS_NODE_POWERING_DOWN(node) && !IS_NODE_POWERING_UP(node))
			bit_set(nodes, i);
	return nodes;
}

extern void recovery_advance(void)
{
	bitstr_t *unheard;

	if (!ledger.recovering)
		return;

	unheard = _unheard_nodes();
	if (!registration_was_requested) {
		registration_was_requested = true;
		ends_at = ledger.now + LONGEST_PAUSE;
		actions_request_registration(unheard);
	}
	if (bit_ffs(unheard) < 0)
		ends_at = min64(ends_at,
				ledger.now + (had_jobs ? TIME_TO_KILL : 0));
	FREE_NULL_BITMAP(unheard);

	if (ledger.now < ends_at) {
		ledger_wake(&ledger, ledger.now + POLL);
		return;
	}
	ledger.recovering = false;
	ledger.wake_at = ledger.schedule_at = ledger.now;
	read_config_check_devices();
}
