/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/swapping.h"

#include <stdlib.h>

#include "core/policy/memory_room.h"
#include "core/policy/precedence.h"

#define SHORTEST_POLL 250
#define LONGEST_POLL SECONDS(5)

static void _forget_reports(struct holder *holder)
{
	for (size_t i = 0; i < holder->memory.count; i++)
		holder->memory.items[i].swap = SWAP_NOT_ASKED;
	holder->swap_began_at = holder->swap_moved_at = 0;
}

extern void swapping_begin(struct ledger *ledger, struct holder *holder)
{
	ASSERT(holder_is_lent(holder));
	if (holder->saved.flags & FLAG_SWAP)
		return;
	holder->saved.flags |= FLAG_SWAP;
	ledger_do(ledger, EFFECT_SAVE, holder);
	ledger_wake(ledger, ledger->now);
}

static bool _could_lend_to(const struct holder *donor,
			   const struct holder *holder)
{
	if ((donor == holder) || !holder_is_lent(donor) ||
	    holder_is_unlaunched(donor) || !donor->settings.lends_memory)
		return false;
	for (size_t i = 0; i < holder->memory.count; i++)
		if (memory_find(&donor->memory, holder->memory.items[i].node))
			return true;
	return false;
}

extern void swapping_begin_for_keeper(struct ledger *ledger,
				      const struct holder *keeper)
{
	if (!holder_keeps_checkouts(keeper))
		return;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (_could_lend_to(ledger->moving[i], keeper) &&
		    memory_is_owed_to(keeper, ledger->moving[i]))
			swapping_begin(ledger, ledger->moving[i]);
}

extern void swapping_begin_for_adopted(struct ledger *ledger,
				       const struct holder *holder)
{
	if (!(holder->saved.flags & FLAG_NEEDS_MEMORY))
		return;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (_could_lend_to(ledger->moving[i], holder) &&
		    precedence_outranks(ledger, holder->info.standing,
					ledger->moving[i]->info.standing))
			swapping_begin(ledger, ledger->moving[i]);
}

extern void swapping_end(struct holder *holder)
{
	holder->saved.flags &= ~FLAG_SWAP;
	holder->saved.swapped = 0;
	_forget_reports(holder);
}

static bool _is_under_way(const struct holder *holder)
{
	for (size_t i = 0; i < holder->memory.count; i++)
		if (holder->memory.items[i].swap < SWAP_DONE)
			return true;
	return false;
}

extern void swapping_advance(struct ledger *ledger, struct holder *holder)
{
	struct inquiry *inquiry = &holder->process.inquiry;
	msec_t pause;

	if (!(holder->saved.flags & FLAG_SWAP))
		return;
	if (holder->process.state != PROCESS_STOPPED) {
		_forget_reports(holder);
		return;
	}
	if (!holder->swap_began_at)
		holder->swap_began_at = holder->swap_moved_at = ledger->now;
	/* Progress must be seen well within a held job's timeout. */
	pause = min64(
		max64((ledger->now - holder->swap_began_at) / 3, SHORTEST_POLL),
		min64(LONGEST_POLL, holder->settings.release_timeout / 4));
	if (_is_under_way(holder))
		inquiry->ask_at =
			min64(inquiry->ask_at, inquiry->asked_at + pause);
}

static void _report(struct ledger *ledger, const struct holder *holder,
		    enum swap swap)
{
	msec_t began_at =
		holder->swap_began_at ? holder->swap_began_at : ledger->now;

	ledger_do(ledger, EFFECT_SAVE, holder);
	ledger_push(ledger, holder,
		    (struct effect){ .kind = EFFECT_REPORT_MEMORY,
				     .swap = swap,
				     .duration = ledger->now - began_at });
}

/*
 * A node is as far as its slowest step, and one failure is the node's. Empty
 * steps alone prove nothing, as files in /dev/shm outlast their processes.
 */
static void _merge(struct memory_alloc *node, const struct memory_alloc *step,
		   bool is_first)
{
	if (is_first || (node->resident == STEP_IS_EMPTY)) {
		node->swap = step->swap;
	} else if ((step->resident != STEP_IS_EMPTY) &&
		   !memory_has_failed(node)) {
		node->swap = memory_has_failed(step) ?
				     step->swap :
				     (enum swap) min64(node->swap, step->swap);
	}
	node->resident = is_first ? step->resident :
				    max64(node->resident, step->resident);
}

static struct memory_list _by_node(const struct holder *holder,
				   const struct memory_list *reports)
{
	struct memory_list nodes = { 0 };
	bool *has_step = mem_zeroed(holder->memory.count, sizeof(*has_step));

	/* A node on which the job has no step has none of its memory. */
	for (size_t i = 0; i < holder->memory.count; i++)
		APPEND(nodes.items, nodes.count,
		       (struct memory_alloc){ holder->memory.items[i].node,
					      holder->memory.items[i].mb,
					      .swap = SWAP_DONE });
	for (size_t i = 0; i < reports->count; i++) {
		struct memory_alloc *node =
			memory_find(&nodes, reports->items[i].node);

		if (!node)
			continue;
		_merge(node, &reports->items[i], !has_step[node - nodes.items]);
		has_step[node - nodes.items] = true;
	}
	free(has_step);
	return nodes;
}

extern void swapping_reported(struct ledger *ledger, struct holder *holder,
			      const struct memory_list *reports)
{
	struct memory_list nodes;
	int64_t swapped = 0;

	if (!(holder->saved.flags & FLAG_SWAP) ||
	    (holder->process.state != PROCESS_STOPPED))
		return;
	nodes = _by_node(holder, reports);
	for (size_t i = 0; i < nodes.count; i++) {
		const struct memory_alloc *node = &nodes.items[i];
		const struct memory_alloc *before = &holder->memory.items[i];

		if ((node->swap > before->swap) ||
		    (node->resident < before->resident))
			holder->swap_moved_at = ledger->now;
		if (node->swap == SWAP_DONE)
			swapped += node->mb - memory_residue(node);
	}
	free(holder->memory.items);
	holder->memory = nodes;

	if (swapped && !holder->saved.swapped && !_is_under_way(holder)) {
		holder->saved.swapped = min64(swapped, UINT32_MAX);
		_report(ledger, holder, SWAP_DONE);
	}
}

/* The part of a swapped job on the waiter's node `i`, or NULL. */
static const struct memory_alloc *
_awaited(const struct holder *donor, const struct holder *waiter, size_t i)
{
	if (!holder_is_lent(donor) || !(donor->saved.flags & FLAG_SWAP))
		return NULL;
	return memory_find(&donor->memory, waiter->memory.items[i].node);
}

extern msec_t swapping_last_progress(struct ledger *ledger,
				     const struct holder *waiter)
{
	msec_t last = 0;

	for (size_t at = 0, end = ledger_moving(ledger); at < end; at++) {
		const struct holder *donor = ledger->moving[at];

		for (size_t i = 0; i < waiter->memory.count; i++)
			if (_awaited(donor, waiter, i))
				last = max64(last, donor->swap_moved_at);
	}
	return last;
}

static enum swap _fault(const struct ledger *ledger,
			const struct holder *waiter,
			const struct memory_alloc *alloc, bool is_overdue)
{
	if (alloc->swap < SWAP_DONE)
		return is_overdue ? SWAP_TIMED_OUT : SWAP_NOT_ASKED;
	if (!memory_is_hopeless_on(ledger, waiter, alloc->node))
		return SWAP_NOT_ASKED;
	if (memory_has_failed(alloc))
		return alloc->swap;
	return (alloc->resident > memory_usual_residue(alloc)) ? SWAP_PINNED :
								 SWAP_NOT_ASKED;
}

extern bool swapping_blame(struct ledger *ledger, const struct holder *waiter,
			   bool is_overdue)
{
	bool is_named = false;

	for (size_t at = 0, end = ledger_moving(ledger); at < end; at++) {
		struct holder *donor = ledger->moving[at];

		for (size_t i = 0;
		     !donor->saved.swap && (i < waiter->memory.count); i++) {
			const struct memory_alloc *alloc =
				_awaited(donor, waiter, i);

			if (!alloc ||
			    !(donor->saved.swap = _fault(ledger, waiter, alloc,
							 is_overdue)))
				continue;
			_report(ledger, donor, donor->saved.swap);
			is_named = true;
		}
	}
	return is_named;
}
