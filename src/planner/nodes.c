/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/nodes.h"

#include <stdlib.h>

static struct open_cores *open_to; /* by tier */
static uint16_t *levels; /* by core: the highest tier that it is closed to */
static struct job **occupants; /* by core, then by tier */

static struct job **_occupants(uint32_t core)
{
	return &occupants[(size_t) core * model.tier_count];
}

static uint32_t _level(const struct job *job)
{
	return job->kind->partition->is_protected ? model.tier_count :
						    job->tier;
}

static uint32_t _level_of_core(uint32_t core)
{
	uint32_t level = 0;

	FOR_EACH(job, _occupants(core), model.tier_count)
		if (*job)
			level = max64(level, _level(*job));
	return level;
}

extern void nodes_set_up(void)
{
	size_t cores = 0;

	FOR_EACH(node, model.nodes, model.node_count) {
		node->first_core = cores;
		cores += node->cpus;
	}
	levels = mem_zeroed(cores, sizeof(*levels));
	occupants = mem_zeroed(cores * model.tier_count, sizeof(*occupants));
	open_to = mem_zeroed(model.tier_count + 1, sizeof(*open_to));
	FOR_EACH(open, open_to + 1, model.tier_count) {
		open->total = cores;
		open->tier = open - open_to;
		open->on_node = mem_zeroed(nodes_padded(), sizeof(int32_t));
		for (size_t i = 0; i < model.node_count; i++)
			open->on_node[i] = model.nodes[i].cpus;
	}
}

extern const struct open_cores *nodes_open(uint32_t tier)
{
	return &open_to[tier];
}

static void _count_open(uint32_t tier, int32_t node, int32_t change)
{
	open_to[tier].on_node[node] += change;
	open_to[tier].total += change;
}

static void _set_level(uint32_t core, int32_t node, uint32_t level)
{
	while (levels[core] < level)
		_count_open(++levels[core], node, -1);
	while (levels[core] > level)
		_count_open(levels[core]--, node, 1);
}

static void _gain(struct gain_list *gains, int64_t *count, int64_t amount)
{
	if (!amount)
		return;
	if (gains->count == gains->room)
		APPEND(gains->items, gains->room, (struct gain){ 0 });
	gains->items[gains->count++] = (struct gain){ count, amount };
}

static void _list_tokens(const struct job *job, const struct want *want,
			 struct gain_list *gains)
{
	for (size_t i = 0; i < want_pools(want, job); i++)
		_gain(gains, &want->tres->free[want_pool(want, job, i)],
		      want_each(want, job));
}

/* The memory and tokens that count as the job's. */
static void _list_all_but_cores(const struct job *job, bool with_licenses,
				struct gain_list *gains)
{
	FOR_EACH(part, job->parts, job->part_count)
		_gain(gains, &model.nodes[part->node].free_memory,
		      nodes_memory_needed(job, part->cpus));
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if ((with_licenses || want->tres->is_gres) &&
		    (!want->tres->resource || !job->has_lent))
			_list_tokens(job, want, gains);
}

static void _free_all_but_cores(const struct job *job, int sign)
{
	static struct gain_list gains;

	gains.count = 0;
	_list_all_but_cores(job, true, &gains);
	FOR_EACH(gain, gains.items, gains.count)
		*gain->count += sign * gain->amount;
}

static void _meet(struct job *job, struct job *other)
{
	/* The job is new, so it can only be the other's latest neighbor. */
	if (other->neighbor_count &&
	    (other->neighbors[other->neighbor_count - 1] == job))
		return;
	APPEND(job->neighbors, job->neighbor_count, other);
	APPEND(other->neighbors, other->neighbor_count, job);
}

static void _take_core(struct job *job, uint32_t core, int32_t node)
{
	if (levels[core])
		FOR_EACH(other, _occupants(core), model.tier_count)
			if (*other)
				_meet(job, *other);
	_occupants(core)[job->tier - 1] = job;
	_set_level(core, node, _level(job));
}

extern void nodes_allocate(struct job *job, uint32_t tier)
{
	uint32_t *next = job->cores =
		mem_zeroed(job->input.cpus, sizeof(*job->cores));

	FOR_EACH(part, job->parts, job->part_count) {
		const uint32_t *end = next + part->cpus;

		for (uint32_t core = model.nodes[part->node].first_core;
		     next < end; core++)
			if (levels[core] < tier)
				_take_core(job, *next++ = core, part->node);
	}
	_free_all_but_cores(job, -1);
}

static void _forget_neighbor(struct job *job, const struct job *gone)
{
	FOR_EACH(other, job->neighbors, job->neighbor_count)
		if (*other == gone) {
			*other = job->neighbors[--job->neighbor_count];
			return;
		}
}

extern void nodes_release(struct job *job)
{
	const uint32_t *next = job->cores;

	FOR_EACH(part, job->parts, job->part_count) {
		FOR_EACH(core, next, part->cpus) {
			_occupants(*core)[job->tier - 1] = NULL;
			_set_level(*core, part->node,
				   job->neighbor_count ? _level_of_core(*core) :
							 0);
		}
		next += part->cpus;
	}
	FOR_EACH(other, job->neighbors, job->neighbor_count)
		_forget_neighbor(*other, job);
	_free_all_but_cores(job, 1);
	job->has_lent = false;
	free(job->cores);
}

extern void nodes_lend(struct job *job, bool has_lent)
{
	_free_all_but_cores(job, 1);
	job->has_lent = has_lent;
	_free_all_but_cores(job, -1);
}

extern void nodes_imagine_gone(const struct job *job, bool is_gone)
{
	int sign = is_gone ? 1 : -1;

	ASSERT(!job->neighbor_count);
	FOR_EACH(part, job->parts, job->part_count)
		_count_open(1, part->node, sign * part->cpus);
	_free_all_but_cores(job, sign);
}

/* Whether one of `others` keeps its cores closed to `tier` after `job`. */
static bool _is_outlasted(const struct job *job, uint32_t tier,
			  struct job *const *others, size_t count)
{
	FOR_EACH(other, others, count)
		if (*other && job_ends_before(job, *other) &&
		    (_level(*other) >= tier))
			return true;
	return false;
}

static void _list_cores(const struct job *job, uint32_t tier,
			struct gains *gains)
{
	const uint32_t *next = job->cores;
	bool is_outlasted =
		_is_outlasted(job, tier, job->neighbors, job->neighbor_count);

	FOR_EACH(part, job->parts, job->part_count) {
		struct part opened = *part;

		FOR_EACH(core, next, is_outlasted ? part->cpus : 0)
			opened.cpus -= _is_outlasted(
				job, tier, _occupants(*core), model.tier_count);
		if (gains->cores.count == gains->cores.room)
			APPEND(gains->cores.items, gains->cores.room, opened);
		gains->cores.items[gains->cores.count++] = opened;
		next += part->cpus;
	}
}

extern void nodes_list_gains(const struct job *job, uint32_t tier,
			     struct gains *gains)
{
	if (_level(job) >= tier)
		_list_cores(job, tier, gains);
	_list_all_but_cores(job, false, &gains->others);
}
