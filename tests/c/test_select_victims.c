/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Victim plans, against every subset of the options. */
#include "check.h"
#include "core/policy/select_victims.h"

#define MAX_OPTIONS 9
#define MAX_POOLS 3
#define RANKS 3
#define ROUNDS 20000

struct problem {
	struct option options[MAX_OPTIONS];
	int64_t gives[MAX_OPTIONS][MAX_POOLS];
	int64_t shortfall[MAX_POOLS];
	size_t count;
	size_t pools;
};

static bool _covers(const struct problem *problem, unsigned subset)
{
	for (size_t pool = 0; pool < problem->pools; pool++) {
		int64_t sum = 0;

		for (size_t i = 0; i < problem->count; i++)
			if (subset & (1u << i))
				sum += problem->options[i].gives[pool];
		if (sum < problem->shortfall[pool])
			return false;
	}
	return true;
}

/* Tokens, then cores, then jobs of one rank, as one number. */
static int64_t _cost(const struct problem *problem, unsigned subset,
		     uint32_t rank)
{
	int64_t cost = 0;

	for (size_t i = 0; i < problem->count; i++)
		if ((subset & (1u << i)) && (problem->options[i].rank == rank))
			cost += (problem->options[i].idles * 10000) +
				(problem->options[i].cores * 100) + 1;
	return cost;
}

static unsigned _of_ranks_above(const struct problem *problem, uint32_t rank)
{
	unsigned subset = 0;

	for (size_t i = 0; i < problem->count; i++)
		subset |= (problem->options[i].rank > rank) << i;
	return subset;
}

static void _check_against_brute_force(const struct problem *problem,
				       bool found)
{
	unsigned all = (1u << problem->count) - 1, plan = 0;

	for (size_t i = 0; i < problem->count; i++)
		plan |= problem->options[i].chosen << i;
	CHECK_NUMBER(found, _covers(problem, all));
	CHECK(found ? _covers(problem, plan) : !plan);
	for (size_t i = 0; i < problem->count; i++)
		CHECK(!(plan & (1u << i)) ||
		      !_covers(problem, plan ^ (1u << i)));

	/* No plan with the same victims above a rank is cheaper in that rank.
	 */
	for (uint32_t rank = 0; found && (rank < RANKS); rank++) {
		unsigned above = _of_ranks_above(problem, rank);
		int64_t cheapest = INT64_MAX;

		for (unsigned subset = 0; subset <= all; subset++)
			if (!((subset ^ plan) & above) &&
			    _covers(problem, subset))
				cheapest = min64(cheapest,
						 _cost(problem, subset, rank));
		CHECK_NUMBER(_cost(problem, plan, rank), cheapest);
	}
}

static void _random_problem(void)
{
	struct problem problem = {
		.count = random_below(MAX_OPTIONS + 1),
		.pools = random_between(1, MAX_POOLS),
	};

	for (size_t i = 0; i < problem.count; i++) {
		struct option *option = &problem.options[i];

		option->gives = problem.gives[i];
		option->rank = random_below(RANKS);
		option->cores = random_between(1, 4);
		option->job_id = i;
		for (size_t pool = 0; pool < problem.pools; pool++)
			option->idles += problem.gives[i][pool] =
				random_below(7);
		option->idles += one_in(4); /* of a pool that is not short */
	}
	for (size_t pool = 0; pool < problem.pools; pool++)
		problem.shortfall[pool] = random_between(-2, 16);
	_check_against_brute_force(
		&problem, select_victims(problem.options, problem.count,
					 problem.shortfall, problem.pools));
}

/* The chosen job ids, as bits. */
static unsigned _choose(struct option *options, size_t count, int64_t need)
{
	static int64_t tokens[MAX_OPTIONS];
	unsigned chosen = 0;

	for (size_t i = 0; i < count; i++) {
		tokens[i] = options[i].idles;
		options[i].gives = &tokens[i];
		options[i].job_id = i;
	}
	CHECK(select_victims(options, count, &need, 1));
	for (size_t i = 0; i < count; i++)
		chosen |= options[i].chosen << options[i].job_id;
	return chosen;
}

static void _examples(void)
{
	struct option one_will_do[] = { { .idles = 2 },
					{ .idles = 3 },
					{ .idles = 5 } };
	struct option spare_work[] = { { .idles = 5, .loses_work = true },
				       { .idles = 9 } };
	struct option by_age[] = { { .idles = 5, .seniority = 3 },
				   { .idles = 3, .seniority = 2 },
				   { .idles = 2, .seniority = 1 } };

	CHECK_NUMBER(_choose(one_will_do, 3, 5), 0x4);
	CHECK_NUMBER(_choose(spare_work, 2, 5), 0x2);
	CHECK_NUMBER(_choose(by_age, 3, 5), 0x6);
}

/* Even counts for an odd need: no exact answer ends the search early. */
static void _past_the_budget(size_t count)
{
	struct option *options = mem_zeroed(count, sizeof(*options));
	int64_t *tokens = mem_zeroed(count, sizeof(*tokens));
	int64_t need = (count * 20) + 1, sum = 0, smallest = INT64_MAX;

	for (size_t i = 0; i < count; i++) {
		options[i].idles = tokens[i] = 2 * random_between(1, 50);
		options[i].gives = &tokens[i];
	}
	CHECK(select_victims(options, count, &need, 1));
	for (size_t i = 0; i < count; i++) {
		if (options[i].chosen) {
			sum += options[i].idles;
			smallest = min64(smallest, options[i].idles);
		}
	}
	CHECK((sum >= need) && (sum - smallest < need));
	free(options);
	free(tokens);
}

int main(void)
{
	random_seed(1);
	_examples();
	for (int round = 0; (round < ROUNDS) && !failed_checks; round++)
		_random_problem();
	_past_the_budget(1000);
	_past_the_budget(20000);
	return failed_checks > 0;
}
