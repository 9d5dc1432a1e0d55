/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/retry.h"

#include <stdlib.h>

#include "core/handover/enter.h"
#include "core/handover/launch.h"
#include "core/policy/claims.h"
#include "core/policy/verdict.h"

static struct token_list _wants(const struct token_alloc *allocs, size_t count)
{
	struct token_list list = { 0 };

	for (const struct token_alloc *alloc = allocs; alloc < allocs + count;
	     alloc++) {
		struct tokens want = { alloc->pool, alloc->count,
				       alloc->usage->total,
				       alloc->usage->free - alloc->reserved,
				       alloc->usage->outside };

		if (!alloc->kept)
			APPEND(list.items, list.count, want);
	}
	return list;
}

/* A job that an operator took out of its handover does not start another. */
static void _add_candidates(struct token_request *request,
			    const struct holder *holder)
{
	request_add_outranked(request);
	request_add_unlisted(request);
	if (holder->saved.why == CAUSE_OPERATOR)
		request_drop_candidates(request);
}

static bool _never(const struct holder *holder, void *context)
{
	(void) holder;
	(void) context;
	return false;
}

static bool _is_over_a_limit(const struct holder *holder)
{
	for (size_t i = 0; i < holder->limit_count; i++)
		if (holder->limits[i].count >
		    holder->limits[i].usage->free - holder->limits[i].reserved)
			return true;
	return false;
}

static enum cause _ask(struct token_request *request, struct holder *holder,
		       const struct token_list *wants)
{
	struct verdict verdict;

	request_set_wants(request, wants);
	_add_candidates(request, holder);
	verdict = request_judge(request, wants);
	if ((verdict.refusal == CAUSE_SERVER) && !request->barred)
		return CAUSE_SERVER;
	if (verdict.refusal == CAUSE_MEMORY)
		return CAUSE_MEMORY;
	if (verdict.refusal)
		return (request->barred == CAUSE_BACKOFF) ? CAUSE_BACKOFF :
							    CAUSE_TOKENS;
	if (verdict.needs_victims ?
		    !request_choose(request, wants, _never, NULL) :
		    _is_over_a_limit(holder))
		return CAUSE_LIMIT;
	launch_preempt(request, holder->job_id);
	enter_reacquiring(request->ledger, holder);
	return CAUSE_NONE;
}

extern enum cause retry_take_tokens(struct ledger *ledger,
				    struct holder *holder)
{
	const struct holder_info *info = &holder->info;
	struct taker taker = {
		.standing = info->standing,
		.time_limit = info->time_left,
		.slack = info->slack,
		.is_suspendable =
			info->is_suspendable && holder_can_release(holder),
		.is_killable = info->is_killable,
		.is_bound = info->is_bound,
		.license_reservation = info->license_reservation,
		.account = info->account,
		.takes_memory = holder->settings.takes_memory,
		.is_allocated = true,
		.is_heterogeneous = info->indivisible,
		.retry_at = holder->saved.retry_at,
	};
	enum cause obstacle = claims_obstacle_in_slurm(holder);
	struct token_request request;
	struct token_list wants, limits;

	ASSERT(holder_is_unlaunched(holder) && holder_is_lent(holder));
	if (obstacle)
		return obstacle;
	wants = _wants(holder->allocs, holder->slurm_count);
	limits = _wants(holder->limits, holder->limit_count);
	request_open(&request, ledger, taker);
	request_set_limits(&request, &limits);
	if (holder->saved.flags & FLAG_NEEDS_MEMORY)
		request_set_memory(&request, &holder->memory);
	obstacle = _ask(&request, holder, &wants);
	request_close(&request);
	free(wants.items);
	return obstacle;
}
