/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/pool_usage.h"

/* Tokens that take longer than this to come back are no longer waited for. */
#define PATIENCE SECONDS(30)

static bool _is_in_transit(const struct holder *holder, struct pool pool)
{
	/* An earlier controller may have launched one that is in doubt. */
	if (holder_is_unlaunched(holder) && !holder->in_doubt)
		return false;

	switch (holder->saved.phase) {
	case PHASE_DRAINING:
		return true;
	case PHASE_RELEASED:
	case PHASE_WAITING:
		return !holder->process.confirmed;
	case PHASE_ENDED:
		if (holder->settled || !holder->ended_live)
			return false;
		/* Slurm frees GRES at the job's end, and licenses after it. */
		if (holder->info.status == STATUS_COMPLETING)
			return !holder->charged || pool.resource->is_gres;
		return holder_is_orphan(holder);
	default:
		return false;
	}
}

static bool _is_completing(const struct holder *holder, struct pool pool)
{
	return (holder->saved.phase == PHASE_ENDED) && holder->charged &&
	       (holder->info.status == STATUS_COMPLETING) &&
	       !pool.resource->is_gres;
}

extern struct pool_usage usage_of(struct ledger *ledger, struct pool pool,
				  const struct holder *except)
{
	struct pool_usage usage = { 0 };
	int64_t overdue = 0, completing = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *holder = ledger->moving[i];
		bool recent = ledger->now < holder->saved.since + PATIENCE;
		int64_t count = holder_count(holder, pool);

		if (!count || (holder == except))
			continue;
		if (holder_is_lent(holder))
			usage.lent += count;
		if (holder->saved.phase == PHASE_HOLDING) {
			/* An earlier controller may have launched it. */
			usage.held += holder->in_doubt ? 0 : count;
		} else if (_is_in_transit(holder, pool)) {
			usage.in_transit += count;
			overdue += recent ? 0 : count;
		} else if (_is_completing(holder, pool)) {
			completing += recent ? count : 0;
		} else {
			continue;
		}
		usage.kill_under_way |= recent && holder->ended_by_preemption;
	}
	usage.returning = completing + usage_unavailable(usage) -
			  max64(0, overdue - usage.held);
	return usage;
}

extern bool usage_is_borrowed(const struct ledger *ledger,
			      const struct holder *victim)
{
	const struct holder *preemptor;

	if (victim->saved.why != CAUSE_PREEMPTED)
		return false;
	preemptor = ledger_find(ledger, victim->saved.other);
	return preemptor && preemptor->charged &&
	       (preemptor->saved.phase != PHASE_ENDED);
}

extern bool usage_is_claimed_by(const struct ledger *ledger,
				const struct holder *victim)
{
	if (!holder_is_lent(victim) || holder_is_operator_held(victim))
		return false;
	/* A claim that can never be met would only block the others. */
	for (size_t i = 0; i < victim->alloc_count; i++)
		if (victim->allocs[i].count > victim->allocs[i].total)
			return false;
	if (ledger->config.mode != MODE_ENFORCE)
		return true;
	return (victim->info.cores != CORES_TAKEN) &&
	       !usage_is_borrowed(ledger, victim);
}

extern int usage_resume_order(const struct holder *a, const struct holder *b)
{
	if (a->info.rank != b->info.rank)
		return (a->info.rank > b->info.rank) ? -1 : 1;
	if (a->suspended_at != b->suspended_at)
		return (a->suspended_at < b->suspended_at) ? -1 : 1;
	return (a->job_id > b->job_id) - (a->job_id < b->job_id);
}

static int64_t _claimed_before(struct ledger *ledger, struct pool pool,
			       const struct holder *victim)
{
	int64_t claimed = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *rival = ledger->moving[i];

		/* What the server lacks may be this very job's own checkout. */
		if (rival->saved.cause == CAUSE_SERVER)
			continue;
		if ((usage_resume_order(rival, victim) < 0) &&
		    (rival->saved.phase != PHASE_DRAINING) &&
		    (rival->info.cores != CORES_TAKEN) &&
		    usage_is_claimed_by(ledger, rival))
			claimed += holder_count(rival, pool);
	}
	return claimed;
}

extern bool usage_can_return(struct ledger *ledger, const struct holder *victim)
{
	for (size_t i = 0; i < victim->alloc_count; i++) {
		const struct token_alloc *alloc = &victim->allocs[i];
		int64_t room = alloc->free;

		if (alloc->kept)
			continue;
		/* A reservation that leaves it no room at all would strand it.
		 */
		if (alloc->count <= alloc->total - alloc->reserved)
			room -= alloc->reserved;
		if (room < alloc->count)
			return false;
		room -= usage_unavailable(
			usage_of(ledger, alloc->pool, victim));
		/* Nobody else can use tokens that it has never let go of. */
		if (victim->saved.phase != PHASE_DRAINING)
			room -= _claimed_before(ledger, alloc->pool, victim);
		if (room < alloc->count)
			return false;
	}
	return true;
}

/* `charge` is 1 for a job whose tokens Slurm has yet to count, or else 0. */
static bool _can_run(struct ledger *ledger, const struct holder *holder,
		     int charge)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct token_alloc *alloc = &holder->allocs[i];
		struct pool_usage others =
			usage_of(ledger, alloc->pool, holder);

		if (!alloc->kept && (alloc->free + others.held <
				     others.in_transit + charge * alloc->count))
			return false;
	}
	return true;
}

extern bool usage_can_launch(struct ledger *ledger, const struct holder *holder)
{
	return _can_run(ledger, holder, 0);
}

extern bool usage_is_untouched(struct ledger *ledger,
			       const struct holder *victim)
{
	return _can_run(ledger, victim, !victim->charged);
}

static void _shift_free(struct holder *reader, const struct holder *mover,
			int sign)
{
	for (size_t i = 0; i < reader->alloc_count; i++)
		reader->allocs[i].free +=
			sign * holder_count(mover, reader->allocs[i].pool);
}

extern void usage_charge(struct ledger *ledger, struct holder *holder,
			 bool charged)
{
	if (holder->charged == charged)
		return;
	holder->charged = charged;
	ledger_do(ledger, charged ? EFFECT_CHARGE : EFFECT_UNCHARGE, holder);
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		_shift_free(ledger->moving[i], holder, charged ? -1 : 1);
}
