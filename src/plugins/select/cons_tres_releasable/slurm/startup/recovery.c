/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/recovery.h"

#include "core/handover/restore.h"
#include "slurm/rpc/node_messages.h"
#include "slurm/startup/read_config.h"

static bool registration_was_requested;

extern void recovery_begin(void)
{
	static bool is_first = true;

	/* The process before a reconfigure saved all its state. */
	restore_begin(&ledger, is_first && getenv("SLURMCTLD_RECONF"),
		      list_count(job_list));
	is_first = registration_was_requested = false;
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
	if (!registration_was_requested)
		node_messages_request_registration(unheard);
	registration_was_requested = true;
	restore_advance_recovery(&ledger, bit_ffs(unheard) < 0);
	FREE_NULL_BITMAP(unheard);
	if (!ledger.recovering)
		read_config_check_devices();
}
