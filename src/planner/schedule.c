/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/schedule.h"

#include "planner/job_test.h"
#include "planner/queue.h"
#include "planner/requeue.h"

extern enum attempt schedule_try(struct job *job)
{
	return (model.settings.policy == POLICY_REQUEUE) ? requeue_try(job) :
							   job_test_try(job);
}

/* A gap between two reservations of a node counts as reserved. */
extern void schedule_reserve(int32_t index, msec_t from, msec_t until)
{
	struct node *node = &model.nodes[index];

	if (node->reserved_from == NEVER)
		model.reserved[model.reserved_count++] = index;
	node->reserved_from = min64(node->reserved_from, from);
	node->reserved_until = max64(node->reserved_until, until);
}

extern void schedule_drop_reservations(void)
{
	FOR_EACH(node, model.reserved, model.reserved_count) {
		model.nodes[*node].reserved_from = NEVER;
		model.nodes[*node].reserved_until = 0;
	}
	model.reserved_count = 0;
}

/* A job that can preempt nobody needs its licenses free. */
static bool _has_a_chance(const struct kind *kind)
{
	return model.ledger.shares.table_count ||
	       ((model.settings.policy != POLICY_STOCK) &&
		(kind->partition->tier > 1)) ||
	       attempt_has_licenses(kind, true);
}

extern void schedule_run(void)
{
	struct job *job;

	queue_begin_walk(_has_a_chance, SIZE_MAX);
	while ((model.reserved_count < model.node_count) &&
	       (job = queue_next())) {
		const struct partition *partition = job->kind->partition;
		enum attempt attempt = schedule_try(job);

		if (attempt != ATTEMPT_STARTED)
			queue_skip_kind();
		/* Jobs pass one that lacks licenses, but not one that lacks
		 * nodes. */
		if (attempt != ATTEMPT_NO_NODES)
			continue;
		if (partition->node_count == model.node_count)
			break;
		FOR_EACH(node, partition->nodes, partition->node_count)
			schedule_reserve(*node, 0, NEVER);
	}
	schedule_drop_reservations();
}
