/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/gres_shortage.h"

/* The last request that fitted no node. */
static struct {
	uint64_t revision; /* of the ledger */
	msec_t found_at;
	uint32_t gres_id, type_id;
	uint64_t per_node;
	bitstr_t *nodes;
} last;

static bool _is_like_last(const gres_state_t *request, bitstr_t *nodes)
{
	const gres_job_state_t *asked = request->gres_data;

	return last.nodes && (last.revision == ledger_revision(&ledger)) &&
	       (ledger.now >= last.found_at) &&
	       (ledger.now < last.found_at + SECONDS(1)) &&
	       (last.gres_id == request->plugin_id) &&
	       (last.type_id == asked->type_id) &&
	       (last.per_node == asked->gres_per_node) &&
	       bit_equal(last.nodes, nodes);
}

static void _remember(const gres_state_t *request, bitstr_t *nodes)
{
	const gres_job_state_t *asked = request->gres_data;

	last.revision = ledger_revision(&ledger);
	last.found_at = ledger.now;
	last.gres_id = request->plugin_id;
	last.type_id = asked->type_id;
	last.per_node = asked->gres_per_node;
	FREE_NULL_BITMAP(last.nodes);
	last.nodes = bit_copy(nodes);
}

extern bool gres_shortage_stops(const struct pending_job *pending,
				bitstr_t *nodes)
{
	if ((pending->gres_count != 1) ||
	    pending->job->details->req_node_bitmap)
		return !pending_gres_fits(pending, nodes);
	if (_is_like_last(pending->gres[0], nodes))
		return true;
	if (pending_gres_fits(pending, nodes))
		return false;
	_remember(pending->gres[0], nodes);
	return true;
}
