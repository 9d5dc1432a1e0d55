/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "orphans.h"

static bool _is_down(const node_record_t *node)
{
	return IS_NODE_DOWN(node);
}

/* All that shows of a node that was set DOWN and resumed between two looks. */
static bool _is_down_or_silent(const node_record_t *node)
{
	return IS_NODE_DOWN(node) ||
	       (IS_NODE_NO_RESPOND(node) && !IS_NODE_POWERING_UP(node));
}

/* A node can be put back in service unheard, so none is ever taken off. */
static void _add_down_nodes(struct holder *holder, bitstr_t *nodes,
			    bool (*is_down)(const node_record_t *))
{
	bitstr_t *down = NULL;
	node_record_t *node;
	char *names;

	for (int i = 0; nodes && (node = next_node_bitmap(nodes, &i)); i++) {
		if (!is_down(node))
			continue;
		if (!down && holder->down_nodes)
			node_name2bitmap(holder->down_nodes, true, &down, NULL);
		if (!down)
			down = bit_alloc(node_record_count);
		bit_set(down, i);
	}
	if (!down)
		return;
	names = bitmap2node_name(down);
	free(holder->down_nodes);
	holder->down_nodes = mem_copy_string(names);
	xfree(names);
	FREE_NULL_BITMAP(down);
}

extern void orphans_remember(struct holder *holder, job_record_t *job)
{
	slurm_step_id_t *steps = NULL;
	step_record_t *step;

	_add_down_nodes(holder, job->node_bitmap, _is_down);
	if (holder->last_nodes || !job->nodes)
		return;
	holder->last_nodes = mem_copy_string(job->nodes);
	FOR_EACH(step, job->step_list)
		if (step->step_id.step_id != SLURM_PENDING_STEP)
			APPEND(steps, holder->last_step_count, step->step_id);
	holder->last_steps = steps;
}

extern bool orphans_find_down_nodes(struct holder *holder)
{
	bitstr_t *nodes = NULL;

	if (holder->last_nodes)
		node_name2bitmap(holder->last_nodes, true, &nodes, NULL);
	_add_down_nodes(holder, nodes, _is_down_or_silent);
	FREE_NULL_BITMAP(nodes);
	return holder->down_nodes;
}

extern void orphans_report(const struct holder *holder)
{
	int64_t seconds = holder_policy(holder).down_node_delay / 1000;

	if (!holder->settled)
		info("releasable: JobId=%u may still run on %s, which is DOWN: "
		     "its tokens are withheld until it is seen to be gone, or "
		     "for DownNodeDelay=%" PRId64,
		     holder->job_id, holder->down_nodes, seconds);
	else if (holder->watch.confirmed)
		info("releasable: JobId=%u is gone from %s: its tokens are "
		     "free",
		     holder->job_id, holder->down_nodes);
	else
		warning("releasable: JobId=%u was not seen to be gone from %s "
			"within DownNodeDelay=%" PRId64
			": its tokens are taken to be free",
			holder->job_id, holder->down_nodes, seconds);
}
