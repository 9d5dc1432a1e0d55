/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/token_request.h"

#include <stdlib.h>
#include <string.h>

#include "core/policy/select_victims.h"

#define TRANSIT_RETRY SECONDS(30)

extern void request_open(struct token_request *request, struct ledger *ledger,
			 msec_t retry_at)
{
	*request = (struct token_request){
		.ledger = ledger,
		.number = ++ledger->last_request,
		.protection_ends = NEVER,
	};
	if (ledger->config.mode != MODE_ENFORCE)
		request->barred = CAUSE_QUIESCED;
	else if (ledger->now < retry_at)
		request->barred = CAUSE_BACKOFF;
}

extern void request_close(struct token_request *request)
{
	free(request->candidates);
	*request = (struct token_request){ 0 };
}

static bool _is_protected(struct token_request *request,
			  const struct holder *holder)
{
	struct job_settings settings = holder_settings(holder);
	msec_t ripe_at = holder->running_since + settings.min_run_time;

	if (holder->saved.suspends >= settings.max_suspends)
		return true;
	if (!settings.min_run_time)
		ripe_at = 0;
	else if (holder->saved.phase == PHASE_REACQUIRING)
		ripe_at = request->ledger->now + settings.min_run_time;
	ripe_at = max64(ripe_at, holder->saved.spared_until);
	if (ripe_at <= request->ledger->now)
		return !holder_can_release(holder);
	if ((ripe_at < request->protection_ends) && holder_can_release(holder))
		request->protection_ends = ripe_at;
	return true;
}

extern void request_outranks(struct token_request *request,
			     struct holder *holder, bool preemptable,
			     bool loses_work)
{
	struct candidate candidate = {
		.holder = holder,
		.loses_work = loses_work,
	};

	if (holder->saved.spared_until <= request->ledger->now)
		holder->outranked_in_request = request->number;
	if (!preemptable || !holder->charged ||
	    (holder->saved.phase == PHASE_ENDED))
		return;
	/* Suspending a job that Slurm has not launched would lose its launch.
	 */
	if (holder_is_unlaunched(holder) || holder->info.configuring) {
		request->ledger->job_awaits_change = request->awaits_launch =
			true;
		return;
	}
	candidate.is_protected = _is_protected(request, holder);
	request->open_count += !candidate.is_protected;
	APPEND(request->candidates, request->candidate_count, candidate);
}

extern void request_copy_candidates(struct token_request *request,
				    const struct token_request *from)
{
	free(request->candidates);
	request->candidates =
		mem_zeroed(from->candidate_count, sizeof(*request->candidates));
	if (from->candidate_count)
		memcpy(request->candidates, from->candidates,
		       from->candidate_count * sizeof(*request->candidates));
	request->candidate_count = from->candidate_count;
	request->open_count = from->open_count;
	request->protection_ends = from->protection_ends;
	request->number = from->number;
}

static int64_t _claimed(struct token_request *request, struct pool pool,
			bool by_anyone)
{
	struct ledger *ledger = request->ledger;
	int64_t claimed = 0;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *victim = ledger->moving[i];
		int64_t count = holder_count(victim, pool);

		/* A draining job's tokens are fenced off already. */
		if (count && (victim->saved.phase != PHASE_DRAINING) &&
		    (by_anyone ||
		     (victim->outranked_in_request != request->number)) &&
		    usage_is_claimed_by(ledger, victim))
			claimed += count;
	}
	return claimed;
}

extern int64_t request_withheld(struct token_request *request, struct pool pool)
{
	return usage_unavailable(usage_of(request->ledger, pool, NULL)) +
	       _claimed(request, pool, request->barred);
}

/* Why the candidates cannot give `shortfall` tokens, if they cannot. */
static enum cause _judge_victims(const struct token_request *request,
				 struct pool pool, int64_t shortfall,
				 int64_t withheld)
{
	int64_t open = 0, protected = 0;

	for (size_t i = 0; (i < request->candidate_count) && (open < shortfall);
	     i++) {
		const struct candidate *candidate = &request->candidates[i];
		int64_t count = holder_count(candidate->holder, pool);

		if (candidate->is_protected)
			protected += count;
		else if (!pool.resource->retired)
			open += count;
		if (!request->open_count && (protected >= shortfall))
			break;
	}
	if (open >= shortfall)
		return request->barred;
	if (open + withheld >= shortfall)
		return CAUSE_CLAIMED;
	return (open + protected >= shortfall) ? CAUSE_PROTECTED :
						 CAUSE_NO_VICTIMS;
}

static enum cause _judge_want(struct token_request *request,
			      const struct token_alloc *want,
			      bool *needs_victims)
{
	struct pool_usage usage = usage_of(request->ledger, want->pool, NULL);
	int64_t withheld = request_withheld(request, want->pool);
	int64_t shortfall = want->count - (want->free - withheld);
	enum cause refusal;

	if (shortfall <= 0) {
		/* It would be held for the license server, and fail again. */
		bool gated = usage.lent &&
			     want->pool.resource->hooks[HOOK_COUNT_PROGRAM];

		return (gated && (request->barred == CAUSE_BACKOFF)) ?
			       CAUSE_BACKOFF :
			       CAUSE_NONE;
	}
	if (usage.returning >= shortfall)
		return CAUSE_CLAIMED;

	refusal = _judge_victims(request, want->pool, shortfall,
				 withheld + usage.returning);
	if (refusal && (refusal != CAUSE_NO_VICTIMS) &&
	    (request->barred == CAUSE_BACKOFF))
		return CAUSE_BACKOFF;
	if (!refusal && usage.kill_under_way)
		return CAUSE_CLAIMED;
	*needs_victims = true;
	return refusal;
}

extern struct verdict request_judge(struct token_request *request,
				    const struct token_alloc *wants,
				    size_t want_count)
{
	struct verdict verdict = { 0 };

	if (want_count && request->ledger->recovering)
		verdict.refusal = CAUSE_CLAIMED;
	for (size_t i = 0; (i < want_count) && !verdict.refusal; i++)
		verdict.refusal =
			_judge_want(request, &wants[i], &verdict.needs_victims);
	return verdict;
}

static struct option _option(const struct token_request *request,
			     const struct candidate *candidate,
			     const int64_t *gives)
{
	const struct holder *holder = candidate->holder;
	struct option option = {
		.gives = gives,
		.rank = holder->info.rank,
		.loses_work = candidate->loses_work,
		.cores = holder->info.cpus,
		.job_id = holder->job_id,
	};

	if (request->ledger->youngest_first)
		option.seniority = -holder->info.started_at;
	for (size_t i = 0; i < holder->alloc_count; i++)
		option.idles += holder->allocs[i].count;
	return option;
}

extern void request_choose(struct token_request *request,
			   const struct token_alloc *wants, size_t want_count)
{
	size_t option_count = 0, count = request->candidate_count;
	int64_t *shortfall = mem_zeroed(want_count, sizeof(*shortfall));
	int64_t *gives = mem_zeroed(count * want_count, sizeof(*gives));
	bool *is_short = mem_zeroed(want_count, sizeof(*is_short));
	struct option *options = mem_zeroed(count, sizeof(*options));

	for (size_t w = 0; w < want_count; w++) {
		shortfall[w] = wants[w].count - wants[w].free +
			       request_withheld(request, wants[w].pool);
		is_short[w] = shortfall[w] > 0;
	}

	for (size_t i = 0; i < count; i++) {
		struct candidate *candidate = &request->candidates[i];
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
			options[option_count++] =
				_option(request, candidate, row);
		}
	}

	select_victims(options, option_count, shortfall, want_count);
	for (size_t i = 0; i < option_count; i++)
		request->candidates[(options[i].gives - gives) / want_count]
			.chosen = options[i].chosen;

	free(options);
	free(is_short);
	free(gives);
	free(shortfall);
}

extern void request_refused(struct token_request *request, enum cause cause,
			    msec_t retry_at)
{
	struct ledger *ledger = request->ledger;
	msec_t again = NEVER;

	if (cause == CAUSE_BACKOFF)
		again = retry_at;
	else if (cause == CAUSE_PROTECTED)
		again = request->protection_ends;
	else if (cause == CAUSE_CLAIMED)
		again = ledger->now + TRANSIT_RETRY;
	ledger->job_awaits_change |= cause == CAUSE_CLAIMED;
	ledger->schedule_at = min64(ledger->schedule_at, again);
	ledger_wake(ledger, ledger->schedule_at);

	if (request->barred || (cause == CAUSE_RESOURCES))
		return;
	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++)
		if (ledger->moving[i]->outranked_in_request == request->number)
			ledger->moving[i]->contested = true;
}
