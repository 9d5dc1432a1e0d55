/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "orphans.h"

extern void orphans_remember(struct holder *holder, job_record_t *job)
{
	slurm_step_id_t *steps = NULL;
	step_record_t *step;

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
	node_record_t *node;

	if (!holder->last_nodes || holder->down_nodes)
		return holder->down_nodes;
	node_name2bitmap(holder->last_nodes, true, &nodes, NULL);
	for (int i = 0; nodes && (node = next_node_bitmap(nodes, &i)); i++)
		if (!IS_NODE_DOWN(node))
			bit_clear(nodes, i);
	if (nodes && (bit_ffs(nodes) >= 0)) {
		char *names = bitmap2node_name(nodes);

		holder->down_nodes = mem_copy_string(names);
		xfree(names);
	}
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
