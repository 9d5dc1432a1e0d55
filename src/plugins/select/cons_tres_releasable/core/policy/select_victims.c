/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/select_victims.h"

#include <stdlib.h>
#include <string.h>

#define ORDER(a, b) \
	do { \
		if ((a) != (b)) \
			return ((a) < (b)) ? -1 : 1; \
	} while (0)

struct cost {
	int64_t tokens;
	int64_t cores;
	int64_t jobs;
};

/* A branch-and-bound search over the options of one level. */
struct search {
	struct option *options;
	size_t option_count;
	size_t pool_count;
	int64_t *need; /* still to cover, by pool */
	int64_t *rest; /* what the undecided options could give, by pool */
	bool *trial;
	struct cost best;
	int64_t budget;
};

static int _compare_levels(const struct option *a, const struct option *b)
{
	ORDER(a->rank, b->rank);
	ORDER(a->loses_work, b->loses_work);
	ORDER(a->seniority, b->seniority);
	return 0;
}

/* The most precious level first; in it the largest job, then the youngest. */
static int _compare_options(const void *x, const void *y)
{
	const struct option *a = x, *b = y;

	ORDER(0, _compare_levels(a, b));
	ORDER(b->idles, a->idles);
	ORDER(a->cores, b->cores);
	ORDER(b->job_id, a->job_id);
	return 0;
}

static int _compare_costs(struct cost a, struct cost b)
{
	ORDER(a.tokens, b.tokens);
	ORDER(a.cores, b.cores);
	ORDER(a.jobs, b.jobs);
	return 0;
}

static struct cost _plus(struct cost cost, const struct option *option)
{
	cost.tokens += option->idles;
	cost.cores += option->cores;
	cost.jobs++;
	return cost;
}

static void _shift(int64_t *counts, const struct option *option, int sign,
		   size_t pool_count)
{
	for (size_t pool = 0; pool < pool_count; pool++)
		counts[pool] += sign * option->gives[pool];
}

/* The largest count that is still needed, or 0. */
static int64_t _largest_need(const struct search *search)
{
	int64_t largest = 0;

	for (size_t pool = 0; pool < search->pool_count; pool++)
		largest = max64(largest, search->need[pool]);
	return largest;
}

static bool _can_be_covered(const struct search *search)
{
	for (size_t pool = 0; pool < search->pool_count; pool++)
		if (search->need[pool] > search->rest[pool])
			return false;
	return true;
}

static bool _are_twins(const struct option *a, const struct option *b,
		       size_t pool_count)
{
	return (a->idles == b->idles) && (a->cores == b->cores) &&
	       !memcmp(a->gives, b->gives, pool_count * sizeof(*a->gives));
}

/* Unchooses every option that the others make needless; returns the cost. */
static struct cost _prune(struct search *search)
{
	struct cost cost = { 0 };
	size_t pools = search->pool_count;

	for (size_t i = 0; i < search->option_count; i++)
		if (search->options[i].chosen)
			_shift(search->need, &search->options[i], -1, pools);
	for (size_t i = search->option_count; i--;) {
		struct option *option = &search->options[i];

		if (!option->chosen)
			continue;
		_shift(search->need, option, 1, pools);
		if ((option->chosen = _largest_need(search) > 0)) {
			_shift(search->need, option, -1, pools);
			cost = _plus(cost, option);
		}
	}
	for (size_t i = 0; i < search->option_count; i++)
		if (search->options[i].chosen)
			_shift(search->need, &search->options[i], 1, pools);
	return cost;
}

/* Tries each option from `first` on as the next one to take. */
static void _explore(struct search *search, size_t first, struct cost cost)
{
	int64_t missing = _largest_need(search);
	size_t pools = search->pool_count, next = first;
	struct cost floor = cost;

	floor.tokens += missing;
	floor.jobs += missing > 0;
	if (_compare_costs(floor, search->best) >= 0)
		return;
	if (!missing) {
		search->best = cost;
		for (size_t i = 0; i < search->option_count; i++)
			search->options[i].chosen = search->trial[i];
		search->budget -= search->option_count;
		return;
	}

	for (; (next < search->option_count) && (search->budget > 0) &&
	       _can_be_covered(search);
	     next++) {
		struct option *option = &search->options[next];

		search->budget -= pools;
		_shift(search->rest, option, -1, pools);
		if ((next > first) && _are_twins(option - 1, option, pools))
			continue;
		search->trial[next] = true;
		_shift(search->need, option, -1, pools);
		_explore(search, next + 1, _plus(cost, option));
		_shift(search->need, option, 1, pools);
		search->trial[next] = false;
	}
	while (next > first)
		_shift(search->rest, &search->options[--next], 1, pools);
}

/* `need` is what the lower levels cannot give. */
static void _choose_in_level(struct search *search)
{
	if (!_largest_need(search))
		return;
	for (size_t i = 0; i < search->option_count; i++)
		search->options[i].chosen = true;
	search->best = _prune(search);
	/* Depth is bounded by the count of options, so bound that. */
	if (search->option_count <= SELECT_BUDGET / 50)
		_explore(search, 0, (struct cost){ 0 });
	_prune(search);
}

extern struct option select_option(const struct site *site,
				   const struct holder *holder,
				   const int64_t *gives)
{
	struct option option = {
		.gives = gives,
		.rank = holder->info.standing.rank,
		.cores = holder->info.cpus,
		.job_id = holder->job_id,
	};

	if (site->youngest_first)
		option.seniority = -holder->info.started_at;
	for (size_t i = 0; i < holder->alloc_count; i++)
		option.idles += holder_resource_count(holder, i);
	return option;
}

extern bool select_victims(struct option *options, size_t option_count,
			   const int64_t *shortfall, size_t pool_count)
{
	struct search search = {
		.pool_count = pool_count,
		.need = mem_zeroed(pool_count, sizeof(int64_t)),
		.rest = mem_zeroed(pool_count, sizeof(int64_t)),
		.trial = mem_zeroed(option_count, sizeof(bool)),
		.budget = SELECT_BUDGET,
	};
	bool possible;

	if (option_count)
		qsort(options, option_count, sizeof(*options),
		      _compare_options);
	memcpy(search.need, shortfall, pool_count * sizeof(*shortfall));
	for (size_t i = 0; i < option_count; i++) {
		options[i].chosen = false;
		_shift(search.need, &options[i], -1, pool_count);
	}
	possible = !_largest_need(&search);

	for (size_t first = 0, end = 0; possible && (first < option_count);
	     first = end) {
		memset(search.rest, 0, pool_count * sizeof(*search.rest));
		for (; (end < option_count) &&
		       !_compare_levels(&options[first], &options[end]);
		     end++) {
			_shift(search.need, &options[end], 1, pool_count);
			_shift(search.rest, &options[end], 1, pool_count);
		}
		search.options = &options[first];
		search.option_count = end - first;
		_choose_in_level(&search);
		for (size_t i = first; i < end; i++)
			if (options[i].chosen)
				_shift(search.need, &options[i], -1,
				       pool_count);
	}

	free(search.need);
	free(search.rest);
	free(search.trial);
	return possible;
}
