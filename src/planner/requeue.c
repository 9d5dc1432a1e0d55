/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/requeue.h"

#include <stdlib.h>

#include "planner/job_state.h"
#include "planner/lifecycle.h"
#include "planner/nodes.h"
#include "planner/tally.h"

/* How often cons_tres reorders the candidates, by its default. */
#define REORDERINGS 2

static struct candidate {
	struct job *job;
	int64_t order;
	size_t tie;
} *candidates;
static size_t candidate_count;

static bool *is_picked; /* by node */

static int _compare(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	if (x->order != y->order)
		return (x->order < y->order) ? -1 : 1;
	return (x->tie > y->tie) - (x->tie < y->tie);
}

static size_t _nodes_among(const struct job *job, const bool *nodes)
{
	size_t count = 0;

	FOR_EACH(part, job->parts, job->part_count)
		count += nodes[part->node];
	return count;
}

/* Whether `other` has a license that `job` asks for, or that it lacks. */
static bool _has_license_of(const struct job *other, const struct job *job,
			    bool only_lacked)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		FOR_EACH(had, other->kind->wants, other->kind->want_count)
			if ((had->tres == want->tres) && !want->tres->is_gres &&
			    (!only_lacked || (want->count > *want->tres->free)))
				return true;
	return false;
}

/* The lowest tier comes first, and within it the job with the fewest nodes. */
static void _list_candidates(const struct job *job)
{
	candidate_count = 0;
	FOR_EACH(each, model.allocated, model.allocated_count) {
		struct job *other = *each;
		int64_t order = model.settings.youngest_first ?
					-other->started_at :
					(((int64_t) other->tier << 32) +
					 (int64_t) other->part_count);

		/* Here, only a job that is being killed is stopped. */
		if (!other->is_suspended && attempt_is_candidate(job, other) &&
		    (_nodes_among(other, job->kind->partition->has_node) ||
		     _has_license_of(other, job, false)))
			APPEND(candidates, candidate_count,
			       (struct candidate){ other, order, other->id });
	}
	if (candidate_count)
		qsort(candidates, candidate_count, sizeof(*candidates),
		      _compare);
}

static struct placement _place(const struct job *job)
{
	return attempt_has_licenses(job->kind, true) ?
		       placement_find(job, nodes_open(1), model.now) :
		       (struct placement){ 0 };
}

/* How many of the first candidates must go. It is 0 if all would not do. */
static size_t _count_needed(const struct job *job, struct placement *placement)
{
	size_t count = 0;

	*placement = (struct placement){ 0 };
	while (!placement->count && (count < candidate_count)) {
		nodes_imagine_gone(candidates[count++].job, true);
		*placement = _place(job);
	}
	for (size_t i = count; i--;)
		nodes_imagine_gone(candidates[i].job, false);
	return placement->count ? count : 0;
}

static void _mark_picked(struct placement placement, bool value)
{
	if (!is_picked)
		is_picked = mem_zeroed(model.node_count, sizeof(*is_picked));
	FOR_EACH(part, placement.parts, placement.count)
		is_picked[part->node] = value;
}

/* The last that was needed goes first, then those with most of the nodes. */
static void _reorder(size_t needed, struct placement placement)
{
	_mark_picked(placement, true);
	for (size_t i = 0; i < needed; i++) {
		candidates[i].order =
			-(int64_t) _nodes_among(candidates[i].job, is_picked);
		candidates[i].tie = i;
	}
	_mark_picked(placement, false);
	candidates[needed - 1].order = INT64_MIN;
	qsort(candidates, needed, sizeof(*candidates), _compare);
}

/* Moves them to the front of the candidates, and returns how many they are. */
static size_t _choose_victims(const struct job *job)
{
	struct placement placement;
	size_t needed, victims = 0;

	_list_candidates(job);
	needed = _count_needed(job, &placement);
	for (size_t i = 1;
	     (needed > 1) && (i <= REORDERINGS) && (i < candidate_count); i++) {
		_reorder(needed, placement);
		needed = _count_needed(job, &placement);
	}
	_mark_picked(placement, true);
	FOR_EACH(candidate, candidates, needed)
		if (_nodes_among(candidate->job, is_picked) ||
		    _has_license_of(candidate->job, job, true))
			candidates[victims++] = *candidate;
	_mark_picked(placement, false);
	return victims;
}

/*
 * They complete one by one, and Slurm schedules after each. It keeps nothing
 * for the preemptor meanwhile, so a smaller job can get the first one's tokens.
 */
static void _kill(struct job *preemptor, size_t victims)
{
	if (model.now < preemptor->kills_again_at) {
		model_schedule(preemptor->kills_again_at);
		return;
	}
	preemptor->kills_again_at = model.now + model.settings.kill_pause;
	for (size_t i = 0; i < victims; i++) {
		tally_preemption();
		job_state_suspend(candidates[i].job);
		model_set_timer(candidates[i].job, TIMER_KILLED,
				model.now + 1 + i);
	}
}

extern enum attempt requeue_try(struct job *job)
{
	struct placement placement = _place(job);
	size_t victims;

	if (placement.count) {
		job_state_allocate(job, placement);
		lifecycle_begin(job);
		return ATTEMPT_STARTED;
	}
	if ((victims = (job->tier > 1) ? _choose_victims(job) : 0))
		_kill(job, victims);
	return (victims || attempt_has_licenses(job->kind, true)) ?
		       ATTEMPT_NO_NODES :
		       ATTEMPT_NO_TOKENS;
}
