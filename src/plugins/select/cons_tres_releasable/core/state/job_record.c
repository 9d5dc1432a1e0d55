/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/job_record.h"

/* RELEASED and WAITING say so by themselves. */
static bool _needs_stopped_flag(const struct holder *holder)
{
	const struct process *process = &holder->process;
	enum phase phase = holder->saved.phase;

	if ((phase != PHASE_DRAINING) && (phase != PHASE_REACQUIRING))
		return false;
	/* What an earlier controller saw holds until a node denies it. */
	return (process->state == PROCESS_STOPPED) ||
	       ((process->state == PROCESS_UNKNOWN) &&
		(holder->saved.flags & FLAG_STOPPED) &&
		!(process->inquiry.seen & SEEN_RUNNING));
}

static unsigned _flags(const struct holder *holder, msec_t now)
{
	const struct messages *messages = &holder->process.messages;
	unsigned flags = holder->saved.flags & ~(FLAG_UNSURE | FLAG_STOPPED);

	if (messages->resume_may_be_queued || (now < messages->settled_at))
		flags |= FLAG_UNSURE;
	return _needs_stopped_flag(holder) ? (flags | FLAG_STOPPED) : flags;
}

extern void job_record_update(struct ledger *ledger, struct holder *holder)
{
	struct saved_state *saved = &holder->saved;
	unsigned flags = _flags(holder, ledger->now);

	usage_count(holder, ledger->now);
	if ((flags == saved->flags) &&
	    (saved->process == holder->process.state))
		return;
	saved->flags = flags;
	saved->process = holder->process.state;
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

static void _add_nodes(struct record *record, const struct process *process)
{
	for (size_t i = 0; (i < process->node_count) &&
			   (record->node_count < RECORD_MAX_NODES);
	     i++)
		if (process->nodes[i].is_silent)
			record_add_node(record, process->nodes[i].name);
}

extern void job_record_add_silent_nodes(struct ledger *ledger,
					struct record *record)
{
	for (size_t i = 0; ledger->silent_holders && (i < ledger->holder_count);
	     i++) {
		const struct holder *holder = ledger->holders[i];

		for (size_t j = 0;
		     holder->process.node_count && (j < holder->alloc_count);
		     j++)
			if (record_tokens(
				    record,
				    holder->allocs[j].pool.resource->tres))
				_add_nodes(record, &holder->process);
	}
}

extern void job_record_of(struct ledger *ledger, const struct holder *holder,
			  struct record *record)
{
	record->saved = holder->saved;
	record->saved.process = holder->process.state;
	record->has_process = true;
	record->token_count = record->node_count = 0;
	for (size_t i = 0; i < holder->alloc_count; i++)
		if (holder_resource_count(holder, i))
			record_add_tokens(record,
					  holder->allocs[i].pool.resource->tres,
					  holder_resource_count(holder, i));
	_add_nodes(record, &holder->process);
	if (holder_waits_for_node(holder))
		job_record_add_silent_nodes(ledger, record);
}

extern void job_record_save_nodes(struct ledger *ledger)
{
	if (!ledger->nodes_changed)
		return;
	ledger->nodes_changed = false;
	ledger->silent_holders = 0;
	ledger->revision++;
	ledger_do(ledger, EFFECT_SAVE_STATE_FILE, NULL);
	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];

		ledger->silent_holders +=
			process_has_silent_node(&holder->process);
		if (holder_waits_for_node(holder))
			ledger_do(ledger, EFFECT_SAVE, holder);
	}
}
