/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/schedule.h"

#include "planner/job_test.h"
#include "planner/queue.h"
#include "planner/requeue.h"
#include "planner/reservations.h"

extern enum attempt schedule_try(struct job *job)
{
	return (model.settings.policy == POLICY_REQUEUE) ? requeue_try(job) :
							   job_test_try(job);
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
	while (!reservations_cover_all() && (job = queue_next())) {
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
			reservations_add(*node,
					 (struct period){ 0, INT32_MAX });
	}
	reservations_drop();
}
