/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/placement.h"

#include <stdlib.h>

#include "planner/reservations.h"

static struct part *offers; /* the nodes with any room for the job, in order */
static size_t offer_count;
static struct part *parts;
static size_t part_count;

extern void placement_set_up(void)
{
	offers = mem_zeroed(model.node_count, sizeof(*offers));
	parts = mem_zeroed(model.node_count, sizeof(*parts));
}

/* How many of `cpus` the job can use on a node. */
static int32_t _usable(const struct job *job, int32_t node, int32_t cpus,
		       bool is_empty)
{
	int64_t memory = is_empty ? model.nodes[node].memory :
				    model.nodes[node].free_memory;

	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->tres->is_gres &&
		    (want_each(want, job) >
		     (is_empty ? want->tres->total : want->tres->free)[node]))
			return 0;
	if (nodes_memory_needed(job, cpus) <= memory)
		return cpus;
	return job->input.memory_per_cpu ?
		       (max64(memory, 0) / job->input.memory_per_cpu) :
		       0;
}

static bool _needs_only_cores(const struct job *job)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->tres->is_gres)
			return false;
	return !nodes_memory_needed(job, 1);
}

/*
 * Returns the sum of the offers. Which nodes have room is hard to predict, so
 * the loop writes an offer for each, and keeps those that are not empty.
 */
static int64_t _list_offers(const struct job *job, const int32_t *open,
			    struct period period)
{
	const struct partition *partition = job->kind->partition;
	bool needs_only_cores = _needs_only_cores(job);
	struct part *offer = offers;
	int64_t sum = 0;

	FOR_EACH(node, partition->nodes, partition->node_count) {
		int32_t cpus = open[*node] * reservations_spare(*node, period);

		if (!needs_only_cores && cpus)
			cpus = _usable(job, *node, cpus, false);
		*offer = (struct part){ *node, cpus };
		offer += cpus > 0;
		sum += cpus;
	}
	offer_count = offer - offers;
	return sum;
}

struct row {
	struct part *first;
	size_t count;
	int64_t cpus;
};

/* Of the rows of adjacent nodes: the smallest that will do, or the largest. */
static struct row _best_row(int32_t cpus)
{
	struct row best = { 0 };

	for (size_t i = 0; i < offer_count;) {
		struct row row = { .first = &offers[i] };

		do
			row.cpus += row.first[row.count++].cpus;
		while ((++i < offer_count) &&
		       (offers[i].node == offers[i - 1].node + 1));
		if ((best.cpus < cpus) ?
			    (row.cpus > best.cpus) :
			    ((row.cpus >= cpus) && (row.cpus < best.cpus)))
			best = row;
	}
	return best;
}

/* The node with the least room that has enough, or NULL. */
static struct part *_best_node(struct part *first, size_t count, int32_t cpus)
{
	struct part *best = NULL;

	FOR_EACH(offer, first, count)
		if ((offer->cpus >= cpus) &&
		    (!best || (offer->cpus < best->cpus)))
			best = offer;
	return best;
}

static int32_t _take(struct part *offer, int32_t most)
{
	int32_t cpus = min64(offer->cpus, most);

	if (cpus)
		parts[part_count++] = (struct part){ offer->node, cpus };
	offer->cpus = 0;
	return cpus;
}

static void _pick_any_number(int32_t cpus)
{
	while (cpus) {
		struct row row = _best_row(cpus);
		struct part *single = _best_node(row.first, row.count, cpus);

		FOR_EACH(offer, single ? single : row.first,
			 single ? 1 : row.count)
			cpus -= _take(offer, cpus);
	}
}

static int _compare_room(const void *a, const void *b)
{
	const struct part *x = a, *y = b;

	return (x->cpus != y->cpus) ? (y->cpus - x->cpus) : (x->node - y->node);
}

static bool _first_will_do(size_t count, int64_t cpus)
{
	FOR_EACH(offer, offers, count)
		cpus -= offer->cpus;
	return cpus <= 0;
}

static void _pick_exactly(int32_t nodes, int32_t cpus)
{
	struct part *single;

	if (nodes == 1) {
		if ((single = _best_node(offers, offer_count, cpus)))
			_take(single, cpus);
		return;
	}
	if (offer_count < (size_t) nodes)
		return;
	if (!_first_will_do(nodes, cpus))
		qsort(offers, offer_count, sizeof(*offers), _compare_room);
	if (_first_will_do(nodes, cpus))
		for (int32_t i = 0; i < nodes; i++)
			cpus -= _take(&offers[i], cpus - (nodes - 1 - i));
}

extern struct placement placement_find(const struct job *job,
				       const struct open_cores *open,
				       msec_t start)
{
	struct period period = period_of(start, job->limit);

	if ((open->total < job->input.cpus) ||
	    (reservations_clear_cores(open, period) < job->input.cpus) ||
	    (_list_offers(job, open->on_node, period) < job->input.cpus))
		return (struct placement){ 0 };
	part_count = 0;
	if (job->input.nodes)
		_pick_exactly(job->input.nodes, job->input.cpus);
	else
		_pick_any_number(job->input.cpus);
	return (struct placement){ parts, part_count, open->tier };
}

extern struct placement placement_find_now(const struct job *job)
{
	struct placement placement = { 0 };

	for (uint32_t tier = 1; !placement.count && (tier <= job->tier); tier++)
		placement = placement_find(job, nodes_open(tier), model.now);
	return placement;
}

extern bool placement_is_possible(const struct job *job)
{
	const struct partition *partition = job->kind->partition;
	int64_t sum = 0;

	/* A GRES is asked for by the node. */
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		if (want->tres->is_gres && !job->input.nodes)
			return false;
	offer_count = part_count = 0;
	FOR_EACH(node, partition->nodes, partition->node_count) {
		int32_t cpus =
			_usable(job, *node, model.nodes[*node].cpus, true);

		if (cpus)
			offers[offer_count++] = (struct part){ *node, cpus };
		if (((sum += cpus) >= job->input.cpus) && !job->input.nodes)
			return true;
	}
	if (sum >= job->input.cpus)
		_pick_exactly(job->input.nodes, job->input.cpus);
	return part_count;
}
