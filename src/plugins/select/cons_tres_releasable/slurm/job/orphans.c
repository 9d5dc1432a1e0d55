/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/orphans.h"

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

extern bitstr_t *orphans_nodes(const struct holder *holder)
{
	char *names = holder->info.kill_in_doubt ? holder->launch_node :
						   holder->down_nodes;
	bitstr_t *nodes = NULL;

	if (names)
		node_name2bitmap(names, true, &nodes, NULL);
	return nodes;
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
		if (!down && !(down = orphans_nodes(holder)))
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

static bool _has_step(const slurm_step_id_t *steps, size_t count,
		      const slurm_step_id_t *step)
{
	for (size_t i = 0; i < count; i++)
		if ((steps[i].step_id == step->step_id) &&
		    (steps[i].step_het_comp == step->step_het_comp))
			return true;
	return false;
}

static void _add_steps(struct holder *holder, job_record_t *job)
{
	slurm_step_id_t *steps = holder->last_steps;
	size_t earlier = holder->last_step_count;
	step_record_t *step;

	FOR_EACH(step, job->step_list)
		if ((step->step_id.step_id != SLURM_PENDING_STEP) &&
		    !_has_step(steps, earlier, &step->step_id))
			APPEND(steps, holder->last_step_count, step->step_id);
	holder->last_steps = steps;
}

extern void orphans_lose_node(struct holder *holder, job_record_t *job,
			      const node_record_t *node)
{
	msec_t delay = holder_settings(holder).down_node_delay;
	bitstr_t *lost;

	if (!IS_NODE_DOWN(node) || !delay || holder_is_unlaunched(holder) ||
	    process_is_stopped(&holder->process) ||
	    (ledger.config.mode == MODE_OBSERVE))
		return;
	lost = bit_alloc(node_record_count);
	bit_set(lost, node->index);
	_add_down_nodes(holder, lost, _is_down);
	FREE_NULL_BITMAP(lost);
	_add_steps(holder, job);
	holder->lost_nodes_until = clock_now() + delay;
	info("releasable: %pJ goes on without %s, which is DOWN: it gives up "
	     "no tokens until it is seen to be gone from there, or for "
	     "DownNodeDelay=%" PRId64,
	     job, node->name, delay / 1000);
}

extern void orphans_expire(struct holder *holder)
{
	if (!holder->lost_nodes_until || holder->last_nodes ||
	    (clock_now() < holder->lost_nodes_until))
		return;
	free(holder->down_nodes);
	free(holder->last_steps);
	holder->down_nodes = NULL;
	holder->last_steps = NULL;
	holder->last_step_count = 0;
	holder->lost_nodes_until = 0;
}

extern void orphans_remember(struct holder *holder, job_record_t *job)
{
	_add_down_nodes(holder, job->node_bitmap, _is_down);
	if (holder->last_nodes || !job->nodes)
		return;
	holder->last_nodes = mem_copy_string(job->nodes);
	_add_steps(holder, job);
}

extern void orphans_note_kill(struct holder *holder, const job_record_t *job)
{
	if (job->batch_flag && job->batch_host && !holder->steps_seen_at &&
	    (time(NULL) <= job->start_time + slurm_conf.msg_timeout))
		holder->launch_node = mem_copy_string(job->batch_host);
}

/* A script that the kill has reached reports its signal, unless requeued. */
extern bool orphans_doubt_kill(const struct holder *holder,
			       const job_record_t *job)
{
	return holder->launch_node && !holder->down_nodes && job &&
	       !job->exit_code;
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

static void _report_early_kill(const struct holder *holder)
{
	if (!holder->settled)
		info("releasable: JobId=%u was killed as it started, which %s "
		     "may have missed: its tokens are withheld for a moment",
		     holder->job_id, holder->launch_node);
	else if (!holder->process.confirmed)
		warning("releasable: JobId=%u was not seen to be gone from %s: "
			"its tokens are taken to be free",
			holder->job_id, holder->launch_node);
}

extern void orphans_report(const struct holder *holder)
{
	int64_t seconds = holder_settings(holder).down_node_delay / 1000;

	if (holder->info.kill_in_doubt)
		_report_early_kill(holder);
	else if (!holder->settled)
		info("releasable: JobId=%u may still run on %s, which is DOWN: "
		     "its tokens are withheld until it is seen to be gone, or "
		     "for DownNodeDelay=%" PRId64,
		     holder->job_id, holder->down_nodes, seconds);
	else if (holder->process.confirmed)
		info("releasable: JobId=%u is gone from %s: its tokens are "
		     "free",
		     holder->job_id, holder->down_nodes);
	else
		warning("releasable: JobId=%u was not seen to be gone from %s "
			"within DownNodeDelay=%" PRId64
			": its tokens are taken to be free",
			holder->job_id, holder->down_nodes, seconds);
}
