/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "bid.h"

#include <stdlib.h>
#include <string.h>

#include "plan.h"

#define TRANSIT_RETRY SECONDS(30)

extern void bid_open(struct bid *bid, struct ledger *ledger, msec_t retry_at)
{
	*bid = (struct bid){
		.ledger = ledger,
		.number = ++ledger->last_bid,
		.protection_ends = NEVER,
	};
	if (ledger->config.mode != MODE_ENFORCE)
		bid->barred = CAUSE_QUIESCED;
	else if (ledger->now < retry_at)
		bid->barred = CAUSE_BACKOFF;
}

extern void bid_close(struct bid *bid)
{
	free(bid->candidates);
	*bid = (struct bid){ 0 };
}

static bool _is_protected(struct bid *bid, const struct holder *holder)
{
	struct policy policy = holder_policy(holder);
	msec_t ripe_at = holder->running_since + policy.min_run_time;

	if (holder->story.suspends >= policy.max_suspends)
		return true;
	if (!policy.min_run_time)
		ripe_at = 0;
	else if (holder->story.phase == PHASE_REACQUIRING)
		ripe_at = bid->ledger->now + policy.min_run_time;
	ripe_at = most(ripe_at, holder->story.spared_until);
	if (ripe_at <= bid->ledger->now)
		return !holder_can_release(holder);
	if ((ripe_at < bid->protection_ends) && holder_can_release(holder))
		bid->protection_ends = ripe_at;
	return true;
}

extern void bid_outranks(struct bid *bid, struct holder *holder,
			 bool preemptable, bool loses_work)
{
	struct candidate candidate = {
		.holder = holder,
		.loses_work = loses_work,
	};

	if (holder->story.spared_until <= bid->ledger->now)
		holder->outranked_in_bid = bid->number;
	if (!preemptable || !holder->charged ||
	    (holder->story.phase == PHASE_ENDED))
		return;
	/* Suspending a job that Slurm has not launched would lose its launch.
	 */
	if (holder_is_unlaunched(holder) || holder->facts.configuring) {
		bid->ledger->job_awaits_change = bid->awaits_launch = true;
		return;
	}
	candidate.is_protected = _is_protected(bid, holder);
	bid->open_count += !candidate.is_protected;
	APPEND(bid->candidates, bid->candidate_count, candidate);
}

extern void bid_copy_candidates(struct bid *bid, const struct bid *from)
{
	free(bid->candidates);
	bid->candidates =
		mem_zeroed(from->candidate_count, sizeof(*bid->candidates));
	if (from->candidate_count)
		memcpy(bid->candidates, from->candidates,
		       from->candidate_count * sizeof(*bid->candidates));
	bid->candidate_count = from->candidate_count;
	bid->open_count = from->open_count;
	bid->protection_ends = from->protection_ends;
	bid->number = from->number;
}

static int64_t _claimed(struct bid *bid, struct pool pool, bool by_anyone)
{
	struct ledger *ledger = bid->ledger;
	int64_t claimed = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *victim = ledger->moving[i];
		int64_t count = holder_count(victim, pool);

		/* A draining job's tokens are fenced off already. */
		if (count && (victim->story.phase != PHASE_DRAINING) &&
		    (by_anyone || (victim->outranked_in_bid != bid->number)) &&
		    supply_is_claimed_by(ledger, victim))
			claimed += count;
	}
	return claimed;
}

extern int64_t bid_withheld(struct bid *bid, struct pool pool)
{
	return supply_fenced(supply_of(bid->ledger, pool, NULL)) +
	       _claimed(bid, pool, bid->barred);
}

/* Why the candidates cannot give `shortfall` tokens, if they cannot. */
static enum cause _judge_victims(const struct bid *bid, struct pool pool,
				 int64_t shortfall, int64_t withheld)
{
	int64_t open = 0, protected = 0;

	for (size_t i = 0; (i < bid->candidate_count) && (open < shortfall);
	     i++) {
		const struct candidate *candidate = &bid->candidates[i];
		int64_t count = holder_count(candidate->holder, pool);

		if (candidate->is_protected)
			protected += count;
		else if (!pool.resource->retired)
			open += count;
		if (!bid->open_count && (protected >= shortfall))
			break;
	}
	if (open >= shortfall)
		return bid->barred;
	if (open + withheld >= shortfall)
		return CAUSE_CLAIMED;
	return (open + protected >= shortfall) ? CAUSE_PROTECTED :
						 CAUSE_NO_VICTIMS;
}

static enum cause _judge_want(struct bid *bid, const struct share *want,
			      bool *needs_victims)
{
	struct supply supply = supply_of(bid->ledger, want->pool, NULL);
	int64_t withheld = bid_withheld(bid, want->pool);
	int64_t shortfall = want->count - (want->free - withheld);
	enum cause refusal;

	if (shortfall <= 0) {
		/* It would be held for the license server, and fail again. */
		bool gated = supply.lent &&
			     want->pool.resource->hooks[HOOK_COUNT_PROGRAM];

		return (gated && (bid->barred == CAUSE_BACKOFF)) ?
			       CAUSE_BACKOFF :
			       CAUSE_NONE;
	}
	if (supply.returning >= shortfall)
		return CAUSE_CLAIMED;

	refusal = _judge_victims(bid, want->pool, shortfall,
				 withheld + supply.returning);
	if (refusal && (refusal != CAUSE_NO_VICTIMS) &&
	    (bid->barred == CAUSE_BACKOFF))
		return CAUSE_BACKOFF;
	if (!refusal && supply.kill_under_way)
		return CAUSE_CLAIMED;
	*needs_victims = true;
	return refusal;
}

extern struct verdict bid_judge(struct bid *bid, const struct share *wants,
				size_t want_count)
{
	struct verdict verdict = { 0 };

	if (want_count && bid->ledger->recovering)
		verdict.refusal = CAUSE_CLAIMED;
	for (size_t i = 0; (i < want_count) && !verdict.refusal; i++)
		verdict.refusal =
			_judge_want(bid, &wants[i], &verdict.needs_victims);
	return verdict;
}

static struct option _option(const struct bid *bid,
			     const struct candidate *candidate,
			     const int64_t *gives)
{
	const struct holder *holder = candidate->holder;
	struct option option = {
		.gives = gives,
		.rank = holder->facts.rank,
		.loses_work = candidate->loses_work,
		.cores = holder->facts.cpus,
		.job_id = holder->job_id,
	};

	if (bid->ledger->youngest_first)
		option.seniority = -holder->facts.started_at;
	for (size_t i = 0; i < holder->share_count; i++)
		option.idles += holder->shares[i].count;
	return option;
}

extern void bid_choose(struct bid *bid, const struct share *wants,
		       size_t want_count)
{
	size_t option_count = 0, count = bid->candidate_count;
	int64_t *shortfall = mem_zeroed(want_count, sizeof(*shortfall));
	int64_t *gives = mem_zeroed(count * want_count, sizeof(*gives));
	bool *is_short = mem_zeroed(want_count, sizeof(*is_short));
	struct option *options = mem_zeroed(count, sizeof(*options));

	for (size_t w = 0; w < want_count; w++) {
		shortfall[w] = wants[w].count - wants[w].free +
			       bid_withheld(bid, wants[w].pool);
		is_short[w] = shortfall[w] > 0;
	}

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &bid->candidates[i];
		int64_t *row = &gives[i * want_count];
		bool helps = false;

		for (size_t w = 0; w < want_count; w++) {
			if (is_short[w])
				row[w] = holder_count(candidate->holder,
						      wants[w].pool);
			helps |= row[w] > 0;
		}
		candidate->chosen = false;
		if (!helps || candidate->is_protected)
			continue;
		if (candidate->loses_cores && !candidate->loses_work) {
			candidate->chosen = true;
			for (size_t w = 0; w < want_count; w++)
				shortfall[w] -= row[w];
		} else {
			options[option_count++] = _option(bid, candidate, row);
		}
	}

	plan_victims(options, option_count, shortfall, want_count);
	for (size_t i = 0; i < option_count; i++)
		bid->candidates[(options[i].gives - gives) / want_count]
			.chosen = options[i].chosen;

	free(options);
	free(is_short);
	free(gives);
	free(shortfall);
}

extern void bid_refused(struct bid *bid, enum cause cause, msec_t retry_at)
{
	struct ledger *ledger = bid->ledger;
	msec_t again = NEVER;

	if (cause == CAUSE_BACKOFF)
		again = retry_at;
	else if (cause == CAUSE_PROTECTED)
		again = bid->protection_ends;
	else if (cause == CAUSE_CLAIMED)
		again = ledger->now + TRANSIT_RETRY;
	ledger->job_awaits_change |= cause == CAUSE_CLAIMED;
	ledger->schedule_at = least(ledger->schedule_at, again);
	ledger_wake(ledger, ledger->schedule_at);

	if (bid->barred || (cause == CAUSE_RESOURCES))
		return;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (ledger->moving[i]->outranked_in_bid == bid->number)
			ledger->moving[i]->contested = true;
}
