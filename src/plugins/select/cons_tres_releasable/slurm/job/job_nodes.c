/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/job_nodes.h"

#include "core/handover/job_end.h"
#include "core/verify/unconfirmed.h"

/* What `releasable forget` puts in a Reason, which only administrators set. */
#define FORGET_MARK "releasable forget"

static struct node_status _status(const node_record_t *node,
				  const job_record_t *job)
{
	return (struct node_status){
		.index = node->index,
		.is_down = IS_NODE_DOWN(node) || (IS_NODE_NO_RESPOND(node) &&
						  !IS_NODE_POWERING_UP(node)),
		.has_job = job &&
			   (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) &&
			   job->node_bitmap &&
			   bit_test(job->node_bitmap, node->index),
		.has_registered =
			node->slurmd_start_time && !IS_NODE_NO_RESPOND(node),
		.booted_at = clock_from_slurm(node->boot_time),
		.forgotten_at = xstrstr(node->reason, FORGET_MARK) ?
					clock_from_slurm(node->reason_time) :
					0,
	};
}

extern struct node_status job_nodes_status(const char *name, uint32_t job_id)
{
	const node_record_t *node = find_node_record2((char *) name);

	if (!node)
		return (struct node_status){ .index = INT32_MAX,
					     .is_deleted = true };
	return _status(node, job_id ? find_job_record(job_id) : NULL);
}

extern void job_nodes_read(struct holder *holder)
{
	for (size_t i = 0; i < holder->process.node_count; i++)
		unconfirmed_set_status(
			holder, i,
			job_nodes_status(holder->process.nodes[i].name,
					 holder->job_id));
}

static void _add_step(struct holder *holder, const slurm_step_id_t *step)
{
	unconfirmed_add_step(&ledger, holder,
			     (struct step_ref){ step->step_id,
						step->step_het_comp,
						STEP_SLUID(step) });
}

extern void job_nodes_note_steps(struct holder *holder, job_record_t *job)
{
	slurm_step_id_t script = ANY_RUN_OF(job->job_id);
	step_record_t *step;

	FOR_EACH(step, job->step_list)
		if (step->step_id.step_id != SLURM_PENDING_STEP)
			_add_step(holder, &step->step_id);
	/* Slurm drops this one's record before it ends the job. */
	script.step_id = SLURM_BATCH_SCRIPT;
	if (job->batch_flag)
		_add_step(holder, &script);
}

static void _consider(struct holder *holder, const node_record_t *node)
{
	unconfirmed_consider(&ledger, holder, node->name, _status(node, NULL));
}

extern void job_nodes_note_down(struct holder *holder, const job_record_t *job)
{
	node_record_t *node;

	for (int i = 0; job->node_bitmap &&
			(node = next_node_bitmap(job->node_bitmap, &i));
	     i++)
		if (IS_NODE_DOWN(node))
			_consider(holder, node);
}

extern void job_nodes_lose(struct holder *holder, job_record_t *job,
			   const node_record_t *node)
{
	if (!IS_NODE_DOWN(node))
		return;
	job_nodes_note_steps(holder, job);
	_consider(holder, node);
}

extern void job_nodes_leave(struct holder *holder, const job_record_t *job)
{
	bitstr_t *nodes = NULL;
	node_record_t *node;

	/* A script that was killed reports its signal, unless requeued. */
	if (job && job->exit_code)
		job_end_script_reported(holder);
	if (holder->last_nodes)
		node_name2bitmap(holder->last_nodes, true, &nodes, NULL);
	for (int i = 0; nodes && (node = next_node_bitmap(nodes, &i)); i++)
		_consider(holder, node);
	FREE_NULL_BITMAP(nodes);
}
