/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The nodes' memory and swap. */
#include "core/handover/answers.h"
#include "world.h"

#define NODE_MEMORY 1000
#define RESIDUE 5

extern void memory_invent(void)
{
	world.lends_memory = one_in(4);
	world.memory_spare = one_in(2) ? 40 : 0;
	world.nodes_without_swap = one_in(4) ? BIT(random_below(NODES)) : 0;
}

extern void memory_invent_job(struct job *job)
{
	static const int64_t sizes[] = { 200, 450, 600, 900, NODE_MEMORY };

	if (!world.lends_memory)
		return;
	job->memory = sizes[random_below(LENGTH(sizes))];
	job->pins_memory = one_in(10);
	SAY("job %u: %" PRId64 " MB%s", job->id, job->memory,
	    job->pins_memory ? ", pinned" : "");
}

static bool _is_on(const struct job *job, int node)
{
	return is_active(job) && (job->slurm.nodes & BIT(node));
}

static bool _is_completing_on(const struct job *job, int node)
{
	return (job->slurm.state == COMPLETING) &&
	       (job->slurm.completing_on & BIT(node));
}

extern struct node_memory memory_of_node(int32_t node)
{
	struct node_memory memory = { NODE_MEMORY, NODE_MEMORY,
				      .spare = world.memory_spare };

	FOR_EACH(job, world.jobs) {
		memory.free -= _is_on(job, node) ? job->memory : 0;
		memory.completing +=
			_is_completing_on(job, node) ? job->memory : 0;
	}
	return memory;
}

extern struct memory_list memory_on(const struct job *job, unsigned nodes)
{
	struct memory_list list = { 0 };

	FOR_EACH_NODE(node, job->memory ? nodes : 0)
		APPEND(list.items, list.count,
		       (struct memory_alloc){ node, .mb = job->memory });
	return list;
}

/* As stock Slurm does, after a kill that has missed. */
extern void memory_note_start(const struct job *job)
{
	FOR_EACH_NODE(node, job->memory ? job->slurm.nodes : 0)
		FOR_EACH(other, world.jobs)
			other->on[node].is_overlooked |=
				!_is_on(other, node) &&
				(memory_of_node(node).free >= 0);
}

static void _move_to_swap(const struct job *job, int node, struct presence *on)
{
	int64_t least = job->pins_memory ? (job->memory / 2) : RESIDUE;

	if (world.nodes_without_swap & BIT(node)) {
		on->swap = SWAP_NO_SWAP;
	} else if (world.is_calm || one_in(2)) {
		on->swap = SWAP_DONE;
		on->swapped = job->memory - least;
	} else {
		on->swap = SWAP_UNDER_WAY;
		if (one_in(2))
			on->swapped += (job->memory - least - on->swapped) / 2;
	}
}

extern void memory_answer(struct happening *question)
{
	struct job *job = plugin_job(question->job_id);

	FOR_EACH_NODE(node, (job && job->memory) ? job->slurm.nodes : 0) {
		struct presence *on = &job->on[node];

		if (on->tasks == ABSENT)
			continue;
		question->memory[question->memory_count++] =
			(struct memory_alloc){ node, 0, on->swap,
					       job->memory - on->swapped };
		if ((on->tasks == STOPPED) && (on->swap < SWAP_DONE) &&
		    !world.nodes[node].is_cut_off && job->has_record &&
		    (job->record.saved.flags & FLAG_SWAP))
			_move_to_swap(job, node, on);
	}
}

extern void memory_deliver(struct happening *answer)
{
	answers_with_memory(
		&world.ledger, answer->job_id, answer->request_id, answer->seen,
		&(struct memory_list){ answer->memory, answer->memory_count });
}

/* One that the plugin has not let run on it waits as a pending job does. */
extern bool memory_keeps_waiting(const struct job *job)
{
	FOR_EACH_NODE(node, job->memory ? job->slurm.nodes : 0)
		FOR_EACH(other, world.jobs)
			if (_is_on(other, node) &&
			    ((other->rank > job->rank) ||
			     (plugin_holder(job)->saved.flags &
			      FLAG_NEEDS_MEMORY)) &&
			    (memory_of_node(node).free < 0))
				return true;
	return false;
}

extern void memory_check(void)
{
	FOR_EACH_NODE(node, world.lends_memory ? ALL_NODES : 0) {
		int64_t used = 0;

		FOR_EACH(job, world.jobs)
			if ((_is_on(job, node) ||
			     _is_completing_on(job, node)) &&
			    (job->on[node].tasks != ABSENT) &&
			    !job->on[node].is_stray &&
			    !job->on[node].is_overlooked)
				used += job->memory - job->on[node].swapped;
		if (used > NODE_MEMORY + world.memory_spare)
			FAIL("n%d has %" PRId64 " MB in use", node, used);
	}
}
