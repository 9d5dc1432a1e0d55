/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/swap.h"

#include <stdlib.h>

#include "core/handover/answers.h"
#include "core/policy/memory_donors.h"
#include "planner/nodes.h"

extern struct node_memory swap_memory_of_node(int32_t index)
{
	const struct node *node = &model.nodes[index];

	return (struct node_memory){ node->memory, node->free_memory,
				     .spare = node->memory };
}

extern bool swap_is_allowed(const struct job *job)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->tres->resource && want->tres->resource->lend_memory)
			return true;
	return false;
}

static int _compare_nodes(const void *a, const void *b)
{
	return ((const struct memory_alloc *) a)->node -
	       ((const struct memory_alloc *) b)->node;
}

extern struct memory_list swap_memory_of(const struct job *job,
					 struct placement placement)
{
	struct memory_list list = { 0 };

	if (!swap_is_allowed(job) || !nodes_memory_needed(job, 1))
		return list;
	FOR_EACH(part, placement.parts, placement.count)
		APPEND(list.items, list.count,
		       (struct memory_alloc){
			       part->node,
			       .mb = nodes_memory_needed(job, part->cpus) });
	qsort(list.items, list.count, sizeof(*list.items), _compare_nodes);
	return list;
}

static void _show_free(struct holder_list donors, int sign)
{
	FOR_EACH(donor, donors.items, donors.count)
		FOR_EACH(alloc, (*donor)->memory.items, (*donor)->memory.count)
			model.nodes[alloc->node].free_memory +=
				sign *
				donors_give(&model.ledger, *donor, alloc->node);
}

extern struct placement swap_place(const struct job *job,
				   const struct token_request *request)
{
	struct holder_list donors = donors_list(request);
	struct placement placement = { 0 };

	if (donors.count && !request->barred) {
		_show_free(donors, 1);
		placement = placement_find_now(job);
		_show_free(donors, -1);
	}
	free(donors.items);
	return placement;
}

/* Its nodes swap side by side, and it uses all that it has asked for. */
extern msec_t swap_time(const struct holder *holder)
{
	int64_t most = 0;

	FOR_EACH(alloc, holder->memory.items, holder->memory.count)
		most = max64(most, alloc->mb);
	return SECONDS(most) / model.settings.swap_rate;
}

extern bool swap_is_awaited(const struct holder *holder)
{
	return (holder->saved.flags & FLAG_SWAP) && !holder->saved.swapped &&
	       (holder->process.state == PROCESS_STOPPED);
}

static msec_t _done_at(const struct holder *holder)
{
	return holder->swap_began_at + swap_time(holder);
}

extern msec_t swap_answers_at(const struct holder *holder)
{
	return min64(_done_at(holder),
		     holder->swap_moved_at +
			     (holder->settings.release_timeout / 2));
}

extern void swap_answer(const struct holder *holder)
{
	msec_t left = max64(0, _done_at(holder) - model.now);
	struct memory_list reports = { 0 };

	FOR_EACH(alloc, holder->memory.items, holder->memory.count)
		APPEND(reports.items, reports.count,
		       (struct memory_alloc){
			       alloc->node,
			       .swap = left ? SWAP_UNDER_WAY : SWAP_DONE,
			       .resident = left * model.settings.swap_rate /
					   SECONDS(1) });
	answers_with_memory(&model.ledger, holder->job_id,
			    holder->process.inquiry.request_id, SEEN_STOPPED,
			    &reports);
	free(reports.items);
}
