/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/memory_room.h"

#include "core/policy/precedence.h"

extern bool memory_is_owed_to(const struct holder *keeper,
			      const struct holder *waiter)
{
	for (size_t i = keeper->slurm_count; i < keeper->alloc_count; i++) {
		const struct token_alloc *kept = &keeper->allocs[i];
		int64_t needed = holder_count(waiter, kept->pool);

		if (needed && kept->at_server.checked_out &&
		    (needed + kept->at_server.checked_out > kept->usage->total))
			return true;
	}
	return false;
}

static bool _goes_before(const struct ledger *ledger, const struct holder *a,
			 const struct holder *b)
{
	if (precedence_outranks(ledger, a->info.standing, b->info.standing) ||
	    memory_is_owed_to(a, b))
		return true;
	return !precedence_outranks(ledger, b->info.standing,
				    a->info.standing) &&
	       !holder_is_unlaunched(a) && (a->allocated_at > b->allocated_at);
}

static bool _is_out(const struct holder *holder,
		    const struct memory_alloc *alloc)
{
	return (holder->process.state == PROCESS_STOPPED) &&
	       (alloc->swap == SWAP_DONE);
}

/* slurmd can report a killed job gone while it is not. */
static bool _may_linger(const struct holder *holder, int32_t node)
{
	return (holder->saved.phase == PHASE_ENDED) &&
	       !process_is_idle(&holder->process) &&
	       ((holder->info.status == STATUS_COMPLETING) ||
		process_find_node(&holder->process, node));
}

/* With `in_the_end`, once swapping is over and the ended jobs have left. */
static int64_t _room(const struct ledger *ledger, const struct holder *holder,
		     int32_t node, bool in_the_end)
{
	struct node_memory memory = ledger->site.memory_of(node);
	int64_t room = memory.free - (in_the_end ? 0 : memory.completing);
	int64_t system_use = 0;
	/* Its memory is there already, so it waits for no suspended job. */
	bool has_stayed = memory_has_failed(memory_find(&holder->memory, node));

	for (size_t i = 0; i < ledger->holder_count; i++) {
		const struct holder *other = ledger->holders[i];
		const struct memory_alloc *alloc =
			(other->saved.phase == PHASE_RUNNING) ?
				NULL :
				memory_find(&other->memory, node);
		unsigned flags = other->saved.flags;

		if (!alloc || (other == holder))
			continue;
		if (!holder_is_lent(other)) {
			if (!in_the_end && _may_linger(other, node))
				room -= alloc->mb;
		} else if (has_stayed) {
			room += alloc->mb;
		} else if (other->process.state == PROCESS_NOT_LAUNCHED) {
			room += (flags & FLAG_NEEDS_MEMORY) ? alloc->mb : 0;
		} else if ((flags & FLAG_SWAP) && !memory_has_failed(alloc) &&
			   (in_the_end || _is_out(other, alloc)) &&
			   _goes_before(ledger, holder, other)) {
			room += alloc->mb - memory_residue(alloc);
			system_use += min64(memory_residue(alloc),
					    memory_usual_residue(alloc));
		}
	}
	return room + min64(system_use, memory.spare);
}

extern bool memory_is_overdrawn(const struct ledger *ledger,
				const struct holder *holder)
{
	for (size_t i = 0; i < holder->memory.count; i++)
		if (ledger->site.memory_of(holder->memory.items[i].node).free <
		    0)
			return true;
	return false;
}

static bool _is_short(const struct ledger *ledger, const struct holder *holder,
		      bool in_the_end)
{
	for (size_t i = 0;
	     holder_has_memory_at_stake(holder) && (i < holder->memory.count);
	     i++)
		if (_room(ledger, holder, holder->memory.items[i].node,
			  in_the_end) < 0)
			return true;
	return false;
}

extern bool memory_is_taken(const struct ledger *ledger,
			    const struct holder *holder)
{
	return _is_short(ledger, holder, false);
}

extern bool memory_is_hopeless_on(const struct ledger *ledger,
				  const struct holder *holder, int32_t node)
{
	return _room(ledger, holder, node, true) < 0;
}

extern bool memory_is_hopeless(const struct ledger *ledger,
			       const struct holder *holder)
{
	return _is_short(ledger, holder, true);
}
