/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/victim_nodes.h"

#pragma weak idle_node_bitmap

/* The nodes whose run_job_cnt is one too high, or NULL for none. */
static bitstr_t *counted;

static void _set_base_state(node_record_t *node, uint32_t from, uint32_t to)
{
	if ((node->node_state & NODE_STATE_BASE) != from)
		return;
	node->node_state = (node->node_state & NODE_STATE_FLAGS) | to;
	last_node_update = node->last_busy = time(NULL);
}

static bool _is_at_risk(const node_record_t *node)
{
	return (IS_NODE_DRAIN(node) || IS_NODE_FAIL(node) ||
		IS_NODE_DYNAMIC_NORM(node)) &&
	       !IS_NODE_DOWN(node) && !IS_NODE_FUTURE(node);
}

static bitstr_t *_nodes_at_risk(void)
{
	bitstr_t *nodes = NULL;
	node_record_t *node;

	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *holder = ledger.moving[i];
		const job_record_t *job = find_job_record(holder->job_id);

		if ((holder->saved.phase == PHASE_ENDED) || !job ||
		    !IS_JOB_SUSPENDED(job) || !job->node_bitmap)
			continue;
		for (int n = 0; (node = next_node_bitmap(job->node_bitmap, &n));
		     n++) {
			if (!_is_at_risk(node))
				continue;
			if (!nodes)
				nodes = bit_alloc(node_record_count);
			bit_set(nodes, n);
		}
	}
	return nodes;
}

static bool _has(bitstr_t *nodes, int index)
{
	return nodes && (index < bit_size(nodes)) && bit_test(nodes, index);
}

/* The scheduler must find the node as free as it would without our count. */
static void _mark_if_idle(node_record_t *node, uint16_t our_count)
{
	if ((node->run_job_cnt == our_count) && !node->comp_job_cnt &&
	    !IS_NODE_NO_RESPOND(node))
		bit_set(idle_node_bitmap, node->index);
}

static void _uncount(node_record_t *node)
{
	if (node->run_job_cnt)
		node->run_job_cnt--;
	if (!node->run_job_cnt)
		_set_base_state(node, NODE_STATE_ALLOCATED, NODE_STATE_IDLE);
	_mark_if_idle(node, 0);
}

extern void victim_nodes_update(void)
{
	bitstr_t *wanted = _nodes_at_risk();
	node_record_t *node;

	for (int i = 0; (counted || wanted) && (node = next_node(&i)); i++) {
		if (_has(wanted, i)) {
			node->run_job_cnt += !_has(counted, i);
			_set_base_state(node, NODE_STATE_IDLE,
					NODE_STATE_ALLOCATED);
			_mark_if_idle(node, 1);
		} else if (_has(counted, i)) {
			_uncount(node);
		}
	}
	FREE_NULL_BITMAP(counted);
	counted = wanted;
}

extern void victim_nodes_release(void)
{
	if (counted)
		victim_nodes_update();
}

extern void victim_nodes_forget(void)
{
	FREE_NULL_BITMAP(counted);
}
