/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/limits.h"

#include "slurm/tres/limit_counters.h"
#include "slurm/tres/limit_usage.h"

/* More than any count, and still safe to add to. */
#define BOUNDLESS (INT64_MAX / 4)

/* A limit, as it is for one job. */
struct limit {
	struct pool pool;
	int64_t count; /* the job's */
	int64_t used;
	int64_t size;
	int64_t largest; /* that it is for any job which it binds */
	bool binds;
};

struct limit_list {
	struct limit *items;
	size_t count;
};

/* `node` tells the TRES, the kind and the QOS; `type` the user or account. */
static struct pool _pool(const struct counter *counter, struct token_tres tres)
{
	const slurmdb_assoc_rec_t *account =
		counter->assoc->usage->parent_assoc_ptr;
	uint32_t qos = counter->qos ? counter->qos->id : 0;
	uint32_t kind = (qos * COUNTER_KINDS) + counter->kind;
	struct pool pool = {
		.resource = tres.resource,
		.node = ANY_NODE - 1 -
			(int32_t) ((kind * g_tres_count) + tres.position),
	};

	if (counter->kind == COUNTER_ASSOC)
		pool.type = counter->assoc->id;
	else if (counter->kind == COUNTER_QOS_USER)
		pool.type = counter->job->user_id;
	else if ((counter->kind == COUNTER_QOS_ACCOUNT) && account)
		pool.type = account->id;
	return pool;
}

/* The LimitFactor of the first QOS that has one scales associations' limits. */
static double _limit_factor(job_record_t *job)
{
	struct counter first = counter_first(job);
	const slurmdb_qos_rec_t *order[] = { first.qos, first.next_qos };

	for (size_t i = 0; i < LENGTH(order); i++)
		if (order[i] && !fuzzy_equal(order[i]->limit_factor, INFINITE))
			return order[i]->limit_factor;
	return 0;
}

static double _largest_limit_factor(void)
{
	slurmdb_qos_rec_t *qos;
	double largest = 1;

	FOR_EACH(qos, assoc_mgr_qos_list)
		if (!fuzzy_equal(qos->limit_factor, INFINITE))
			largest = MAX(largest, qos->limit_factor);
	return largest;
}

static int64_t _scale(uint64_t size, double factor)
{
	if ((size >= BOUNDLESS) || (size * factor >= (double) BOUNDLESS))
		return BOUNDLESS;
	return (factor > 0) ? (int64_t) (size * factor) : (int64_t) size;
}

static void _add_limits(struct limit_list *limits, job_record_t *job,
			struct token_tres tres, int64_t count)
{
	/* A QOS's limit overrides the next QOS's, and associations' GrpTRES. */
	bool is_overridden[COUNTER_KINDS] = { false };
	bool is_exempt =
		job->limit_set.tres &&
		(job->limit_set.tres[tres.position] == ADMIN_SET_LIMIT);

	if (!count)
		return;
	FOR_EACH_COUNTER(counter, job) {
		uint64_t size = counter_limits(&counter)[tres.position];
		struct limit limit = { .count = count };

		if (size == INFINITE64)
			continue;
		limit.pool = _pool(&counter, tres);
		limit.used = counter_usage(&counter)[tres.position];
		limit.size = _scale(size, counter.qos ? 0 : _limit_factor(job));
		limit.largest =
			_scale(size, counter.qos ? 0 : _largest_limit_factor());
		limit.binds = !is_exempt && !is_overridden[counter.kind];
		APPEND(limits->items, limits->count, limit);

		if (counter.qos)
			is_overridden[counter.kind] = true;
		is_overridden[COUNTER_ASSOC] = is_overridden[COUNTER_QOS];
	}
}

static struct tokens _tokens(const struct limit *limit, int64_t size)
{
	return (struct tokens){ limit->pool, limit->count, size,
				.free = size - limit->used };
}

/* core/ has one size for a pool, so what is beyond this job's is reserved. */
static void _give_to_core(struct holder *holder, struct limit_list limits)
{
	struct token_list list = { 0 };

	for (size_t i = 0; i < limits.count; i++) {
		if (!limits.items[i].binds && !holder->charged)
			continue;
		limits.items[list.count] = limits.items[i];
		APPEND(list.items, list.count,
		       _tokens(&limits.items[i], limits.items[i].largest));
	}
	if (list.count || holder->limit_count)
		ledger_set_limits(&ledger, holder, &list);
	for (size_t i = 0; i < list.count; i++)
		holder_set_reserved(holder, holder->alloc_count + i,
				    limits.items[i].largest -
					    limits.items[i].size);
	free(list.items);
	free(limits.items);
}

extern void limits_read_holder(struct holder *holder, job_record_t *job)
{
	struct limit_list limits = { 0 };
	struct tres_list list;

	limit_usage_freshen();
	if (counters_open(&list)) {
		for (size_t i = 0; i < list.count; i++)
			_add_limits(&limits, job, list.items[i],
				    counters_tokens_of(holder, job,
						       list.items[i].position));
		counters_close(&list);
	}
	_give_to_core(holder, limits);
}

static void _read_if_running(struct holder *holder)
{
	job_record_t *job;

	if ((holder->info.status < STATUS_COMPLETING) &&
	    (job = find_job_record(holder->job_id)))
		limits_read_holder(holder, job);
}

extern void limits_read_candidates(const struct token_request *request)
{
	for (size_t i = 0; i < request->candidate_count; i++)
		if (!request->candidates[i].is_protected)
			_read_if_running(request->candidates[i].holder);
}

/* core/ chooses the victims of a suspended job that has yet to launch. */
extern void limits_read_for_retries(void)
{
	bool is_needed = false;

	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++)
		is_needed |= holder_is_lent(ledger.moving[i]) &&
			     holder_is_unlaunched(ledger.moving[i]) &&
			     ledger.moving[i]->limit_count;
	for (size_t i = 0; is_needed && (i < ledger.holder_count); i++)
		_read_if_running(ledger.holders[i]);
}

static int64_t _wanted(const job_record_t *job, const struct token_list *wants,
		       int position)
{
	int64_t count = 0;

	for (size_t i = 0; i < wants->count; i++)
		if (counters_count_pool(position, wants->items[i].pool))
			count += wants->items[i].count;
	/* No placement takes less than the job asks for. */
	if (job->tres_req_cnt &&
	    (job->tres_req_cnt[position] != NO_CONSUME_VAL64))
		count = max64(count, job->tres_req_cnt[position]);
	return count;
}

static struct limit_list _of_uncounted(job_record_t *job,
				       const struct token_list *wants)
{
	struct limit_list limits = { 0 };
	struct tres_list list;

	if (!counters_open(&list))
		return limits;
	for (size_t i = 0; i < list.count; i++)
		_add_limits(&limits, job, list.items[i],
			    _wanted(job, wants, list.items[i].position));
	counters_close(&list);
	return limits;
}

extern void limits_read_start(struct holder *holder, job_record_t *job,
			      const struct token_list *held)
{
	struct limit_list limits;

	if (!limits_are_enforced() || !ledger_moving(&ledger))
		return;
	limits = _of_uncounted(job, held);
	for (size_t i = 0; i < limits.count; i++)
		limits.items[i].used += limits.items[i].count;
	_give_to_core(holder, limits);
}

extern struct token_list limits_of_pending(job_record_t *job,
					   const struct token_list *wants)
{
	struct limit_list limits = _of_uncounted(job, wants);
	struct token_list list = { 0 };

	for (size_t i = 0; i < limits.count; i++)
		if (limits.items[i].binds)
			APPEND(list.items, list.count,
			       _tokens(&limits.items[i], limits.items[i].size));
	free(limits.items);
	return list;
}

static int64_t _held_by(const struct holder *holder, struct token_tres tres,
			struct pool limit)
{
	job_record_t *job = find_job_record(holder->job_id);

	if (!job)
		return 0;
	FOR_EACH_COUNTER(counter, job)
		if (pool_equals(_pool(&counter, tres), limit))
			return counters_tokens_of(holder, job, tres.position);
	return 0;
}

extern int64_t limits_held_by_candidates(const struct token_request *request,
					 struct pool limit)
{
	struct tres_list list;
	int64_t held = 0;

	if (!request->open_count || !counters_open(&list))
		return 0;
	for (size_t i = 0; i < list.count; i++)
		for (size_t j = 0; (list.items[i].resource == limit.resource) &&
				   (j < request->candidate_count);
		     j++)
			if (!request->candidates[j].is_protected)
				held += _held_by(request->candidates[j].holder,
						 list.items[i], limit);
	counters_close(&list);
	return held;
}
