/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "supply.h"

/* Tokens that take longer than this to come back are no longer waited for. */
#define PATIENCE SECONDS(30)

static bool _is_in_transit(const struct holder *holder, struct pool pool)
{
	/* An earlier controller may have launched one that is in doubt. */
	if (holder_is_unlaunched(holder) && !holder->in_doubt)
		return false;

	switch (holder->story.phase) {
	case PHASE_DRAINING:
		return true;
	case PHASE_RELEASED:
	case PHASE_WAITING:
		return !holder->watch.confirmed;
	case PHASE_ENDED:
		if (holder->settled || !holder->ended_live)
			return false;
		/* Slurm frees GRES at the job's end, and licenses after it. */
		if (holder->facts.status == STATUS_COMPLETING)
			return !holder->charged || pool.resource->is_gres;
		return holder_is_orphan(holder);
	default:
		return false;
	}
}

static bool _is_completing(const struct holder *holder, struct pool pool)
{
	return (holder->story.phase == PHASE_ENDED) && holder->charged &&
	       (holder->facts.status == STATUS_COMPLETING) &&
	       !pool.resource->is_gres;
}

extern struct supply supply_of(struct ledger *ledger, struct pool pool,
			       const struct holder *except)
{
	struct supply supply = { 0 };
	int64_t overdue = 0, completing = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *holder = ledger->moving[i];
		bool recent = ledger->now < holder->story.since + PATIENCE;
		int64_t count = holder_count(holder, pool);

		if (!count || (holder == except))
			continue;
		if (holder_is_lent(holder))
			supply.lent += count;
		if (holder->story.phase == PHASE_HOLDING) {
			/* An earlier controller may have launched it. */
			supply.held += holder->in_doubt ? 0 : count;
		} else if (_is_in_transit(holder, pool)) {
			supply.in_transit += count;
			overdue += recent ? 0 : count;
		} else if (_is_completing(holder, pool)) {
			completing += recent ? count : 0;
		} else {
			continue;
		}
		supply.kill_under_way |= recent && holder->ended_by_preemption;
	}
	supply.returning = completing + supply_fenced(supply) -
			   most(0, overdue - supply.held);
	return supply;
}

extern bool supply_is_borrowed(const struct ledger *ledger,
			       const struct holder *victim)
{
	const struct holder *preemptor;

	if (victim->story.why != CAUSE_PREEMPTED)
		return false;
	preemptor = ledger_find(ledger, victim->story.other);
	return preemptor && preemptor->charged &&
	       (preemptor->story.phase != PHASE_ENDED);
}

extern bool supply_is_claimed_by(const struct ledger *ledger,
				 const struct holder *victim)
{
	if (!holder_is_lent(victim) || holder_is_operator_held(victim))
		return false;
	/* A claim that can never be met would only block the others. */
	for (size_t i = 0; i < victim->share_count; i++)
		if (victim->shares[i].count > victim->shares[i].total)
			return false;
	if (ledger->config.mode != MODE_ENFORCE)
		return true;
	return (victim->facts.cores != CORES_TAKEN) &&
	       !supply_is_borrowed(ledger, victim);
}

extern int supply_resume_order(const struct holder *a, const struct holder *b)
{
	if (a->facts.rank != b->facts.rank)
		return (a->facts.rank > b->facts.rank) ? -1 : 1;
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
		if (rival->story.cause == CAUSE_SERVER)
			continue;
		if ((supply_resume_order(rival, victim) < 0) &&
		    (rival->story.phase != PHASE_DRAINING) &&
		    (rival->facts.cores != CORES_TAKEN) &&
		    supply_is_claimed_by(ledger, rival))
			claimed += holder_count(rival, pool);
	}
	return claimed;
}

extern bool supply_can_return(struct ledger *ledger,
			      const struct holder *victim)
{
	for (size_t i = 0; i < victim->share_count; i++) {
		const struct share *share = &victim->shares[i];
		int64_t room = share->free;

		if (share->kept)
			continue;
		/* A reservation that leaves it no room at all would strand it.
		 */
		if (share->count <= share->total - share->reserved)
			room -= share->reserved;
		if (room < share->count)
			return false;
		room -= supply_fenced(supply_of(ledger, share->pool, victim));
		/* Nobody else can use tokens that it has never let go of. */
		if (victim->story.phase != PHASE_DRAINING)
			room -= _claimed_before(ledger, share->pool, victim);
		if (room < share->count)
			return false;
	}
	return true;
}

/* `charge` is 1 for a job whose tokens Slurm has yet to count, or else 0. */
static bool _can_run(struct ledger *ledger, const struct holder *holder,
		     int charge)
{
	for (size_t i = 0; i < holder->share_count; i++) {
		const struct share *share = &holder->shares[i];
		struct supply others = supply_of(ledger, share->pool, holder);

		if (!share->kept && (share->free + others.held <
				     others.in_transit + charge * share->count))
			return false;
	}
	return true;
}

extern bool supply_can_launch(struct ledger *ledger,
			      const struct holder *holder)
{
	return _can_run(ledger, holder, 0);
}

extern bool supply_is_untouched(struct ledger *ledger,
				const struct holder *victim)
{
	return _can_run(ledger, victim, !victim->charged);
}

static void _shift_free(struct holder *reader, const struct holder *mover,
			int sign)
{
	for (size_t i = 0; i < reader->share_count; i++)
		reader->shares[i].free +=
			sign * holder_count(mover, reader->shares[i].pool);
}

extern void supply_charge(struct ledger *ledger, struct holder *holder,
			  bool charged)
{
	if (holder->charged == charged)
		return;
	holder->charged = charged;
	ledger_do(ledger, charged ? EFFECT_CHARGE : EFFECT_UNCHARGE, holder);
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		_shift_free(ledger->moving[i], holder, charged ? -1 : 1);
}
