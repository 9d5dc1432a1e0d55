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

/* What the jobs on a core make of it, but for those that are imagined gone. */
static uint32_t _level_of_core(uint32_t core)
{
	uint32_t level = 0;

	FOR_EACH(job, _occupants(core), model.tier_count)
		if (*job && !(*job)->is_imagined_gone)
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
		open->on_node = mem_zeroed(model.node_count, sizeof(int32_t));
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

static void _free_tokens(const struct job *job, bool releasable, int sign)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		for (size_t i = 0; (!!want->tres->resource == releasable) &&
				   (i < want_pools(want, job));
		     i++)
			want->tres->free[want_pool(want, job, i)] +=
				sign * want_each(want, job);
}

static void _free_all_but_cores(const struct job *job, int sign)
{
	FOR_EACH(part, job->parts, job->part_count)
		model.nodes[part->node].free_memory +=
			sign * nodes_memory_needed(job, part->cpus);
	_free_tokens(job, false, sign);
	if (!job->has_lent)
		_free_tokens(job, true, sign);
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
	job->has_lent = has_lent;
	_free_tokens(job, true, has_lent ? 1 : -1);
}

/* Whether another job would keep some of its cores closed to `tier`. */
static bool _is_covered(const struct job *job, uint32_t tier)
{
	FOR_EACH(other, job->neighbors, job->neighbor_count)
		if (!(*other)->is_imagined_gone && (_level(*other) >= tier))
			return true;
	return false;
}

extern void nodes_imagine_gone(struct job *job, uint32_t tier, bool is_gone)
{
	const uint32_t *next = job->cores;
	int sign = is_gone ? 1 : -1;
	bool is_covered = _is_covered(job, tier);

	job->is_imagined_gone = true;
	FOR_EACH(part, job->parts,
		 (_level(job) >= tier) ? job->part_count : 0) {
		int32_t opened = part->cpus;

		FOR_EACH(core, next, is_covered ? part->cpus : 0)
			opened -= _level_of_core(*core) >= tier;
		_count_open(tier, part->node, sign * opened);
		next += part->cpus;
	}
	_free_all_but_cores(job, sign);
	job->is_imagined_gone = is_gone;
}
