/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/invariants.h"

#define IN(state) BIT(PROCESS_##state)
#define ALIVE \
	(IN(RUNNING) | IN(STOP_SENT) | IN(STOPPED) | IN(RESUME_SENT) | \
	 IN(UNKNOWN))

/* UNKNOWN is what a restart makes of any of the others. */
static const unsigned states_in_phase[PHASE_COUNT] = {
	[PHASE_RUNNING] = ALIVE,
	[PHASE_HOLDING] = IN(NOT_LAUNCHED) | IN(UNKNOWN),
	[PHASE_DRAINING] = ALIVE | IN(NOT_LAUNCHED),
	[PHASE_RELEASED] = IN(NOT_LAUNCHED) | IN(STOPPED) | IN(UNKNOWN),
	[PHASE_WAITING] = IN(NOT_LAUNCHED) | IN(STOPPED) | IN(UNKNOWN),
	[PHASE_REACQUIRING] = ALIVE | IN(NOT_LAUNCHED),
	[PHASE_ENDED] = IN(STOPPED) | IN(KILL_SENT) | IN(GONE) | IN(UNKNOWN),
};

static const char *_broken_by(const struct holder *holder)
{
	const struct process *process = &holder->process;
	bool has_ended = holder->saved.phase == PHASE_ENDED;

	if (!(states_in_phase[holder->saved.phase] & BIT(process->state)))
		return "its process state does not fit its phase";
	if (has_ended != (holder->info.status >= STATUS_COMPLETING))
		return "its phase and Slurm disagree on whether it has ended";
	if (!has_ended && (holder->charged == holder_is_lent(holder)))
		return "its charge does not fit its phase";
	if (!has_ended && (holder->hold_placed != holder_is_unlaunched(holder)))
		return "its launch hold does not fit its record";
	if (process->node_count && process_is_idle(process))
		return "it counts as idle, though a node has not confirmed "
		       "that";
	return NULL;
}

extern bool invariants_hold_for(const struct ledger *ledger,
				const struct resource *resource)
{
	for (size_t i = 0; i < ledger->broken_count; i++)
		if (ledger->broken[i] == resource)
			return false;
	return true;
}

static void _bar(struct ledger *ledger, const struct resource *resource)
{
	if (invariants_hold_for(ledger, resource))
		APPEND(ledger->broken, ledger->broken_count, resource);
}

static void _report(struct ledger *ledger, const struct holder *holder,
		    const struct resource *resource, const char *broken)
{
	struct effect report = {
		.kind = EFFECT_REPORT_INVARIANT,
		.resource = resource,
		.count = ++ledger->violations,
		.broken = broken,
	};

	ledger_push(ledger, holder, report);
}

extern void invariants_report(struct ledger *ledger, struct holder *holder,
			      const char *broken)
{
	if (!holder->is_broken)
		_report(ledger, holder,
			holder->alloc_count ? holder->allocs[0].pool.resource :
					      NULL,
			broken);
	holder->is_broken = true;
	for (size_t i = 0; i < holder->alloc_count; i++)
		_bar(ledger, holder->allocs[i].pool.resource);
}

static void _check_pool(struct ledger *ledger, struct pool_usage *usage)
{
	/* A job can check out more than it has asked for. */
	bool is_over = !usage->view && (usage->sums[USE_LIVE] > usage->total);
	bool was_broken = usage->is_broken;

	/* Under Observe, Slurm alone grants the tokens. */
	usage->excess_is_excused =
		is_over && (usage->excess_is_excused ||
			    (ledger->config.mode == MODE_OBSERVE));
	if (!(usage->is_broken = is_over && !usage->excess_is_excused))
		return;
	if (!was_broken)
		_report(ledger, NULL, usage->pool.resource,
			"jobs that can run have more tokens than the pool");
	_bar(ledger, usage->pool.resource);
}

extern void invariants_check(struct ledger *ledger)
{
	size_t broken_before = ledger->broken_count;

	ledger->broken_count = 0;
	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];
		const char *broken = _broken_by(holder);

		if (broken)
			invariants_report(ledger, holder, broken);
		else
			holder->is_broken = false;
	}
	for (size_t i = 0; i < ledger->pools.count; i++)
		_check_pool(ledger, ledger->pools.all[i]);
	if (ledger->broken_count < broken_before)
		ledger_schedule(ledger, ledger->now);
}
