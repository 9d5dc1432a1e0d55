/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/memory_placement.h"

#include "core/policy/memory_donors.h"
#include "slurm/schedule/overlay.h"
#include "slurm/schedule/preempt_candidates.h"
#include "slurm/tres/job_memory.h"

struct attempt {
	const struct job_test *test;
	struct pending_job *pending;
	struct verdict licenses;
	struct holder_list donors;

	/* A test leaves its traces in both. */
	bitstr_t *nodes;
	uint64_t memory;
};

static bool _starts_now(const struct job_test *test, struct placement placement)
{
	return !placement.rc && ((test->mode == SELECT_MODE_RUN_NOW) ||
				 (test->job->start_time <= time(NULL)));
}

/* Slurm's what-if tests must not free the donor's memory a second time. */
static void _show_free(struct overlay *overlay, const struct holder *donor,
		       int32_t node, uint64_t mb)
{
	job_record_t *job = find_job_record(donor->job_id);
	uint64_t *allocated = &select_node_usage[node].alloc_memory, *own;

	if (!job || !job->job_resrcs || !job->job_resrcs->memory_allocated ||
	    !bit_test(job->job_resrcs->node_bitmap, node))
		return;
	own = &job->job_resrcs->memory_allocated[bit_set_count_range(
		job->job_resrcs->node_bitmap, 0, node)];
	mb = MIN(mb, MIN(*own, *allocated));
	overlay_set(overlay, own, *own - mb);
	overlay_set(overlay, allocated, *allocated - mb);
}

/* With `all_of_it`, as if nothing kept any of the donors' memory there. */
static struct overlay _show_donors(const struct attempt *attempt,
				   bool all_of_it)
{
	struct overlay overlay = { 0 };

	for (size_t i = 0; i < attempt->donors.count; i++) {
		const struct holder *donor = attempt->donors.items[i];

		for (size_t j = 0; j < donor->memory.count; j++) {
			struct memory_alloc alloc = donor->memory.items[j];

			if (!bit_test(attempt->nodes, alloc.node))
				continue;
			if (!all_of_it)
				alloc.mb =
					donors_give(&ledger, donor, alloc.node);
			if (alloc.mb)
				_show_free(&overlay, donor, alloc.node,
					   alloc.mb);
		}
	}
	return overlay;
}

/* Leaves `placement` as it is if no memory could be shown as free. */
static bool _try_again(const struct attempt *attempt, bool all_of_it,
		       struct placement *placement)
{
	const struct job_test *test = attempt->test;
	struct overlay overlay = _show_donors(attempt, all_of_it);

	if (!overlay.change_count)
		return false;
	bit_copybits(test->nodes, attempt->nodes);
	test->job->details->pn_min_memory = attempt->memory;
	if (test->preemptees)
		FREE_NULL_LIST(*test->preemptees);
	*placement = placement_try(test, attempt->pending, attempt->licenses);
	overlay_lift(&overlay);
	return !placement->rc;
}

/* The first obstacle of a donor on the nodes that the job would have got. */
static enum swap _obstacle(const struct attempt *attempt)
{
	for (size_t i = 0; i < attempt->donors.count; i++) {
		const struct holder *donor = attempt->donors.items[i];

		for (size_t j = 0; j < donor->memory.count; j++)
			if (donors_obstacle(&ledger, donor) &&
			    bit_test(attempt->test->nodes,
				     donor->memory.items[j].node))
				return donors_obstacle(&ledger, donor);
	}
	return SWAP_NOT_ASKED;
}

/* Whether only the donors' memory is in the way of a job that was refused. */
static void _explain(const struct attempt *attempt, struct placement *placement)
{
	const struct job_test *test = attempt->test;
	enum cause cause = attempt->pending->request.barred ?
				   attempt->pending->request.barred :
				   CAUSE_MEMORY;
	struct placement trial = *placement;

	/* One more test in every cycle would only say the same. */
	if (record_is_pending(test->job->system_comment, cause)) {
		placement->refusal = cause;
	} else if (_try_again(attempt, true, &trial)) {
		placement->refusal = cause;
		attempt->pending->swap = _obstacle(attempt);
		free_job_resources(&test->job->job_resrcs);
		test->job->details->pn_min_memory = attempt->memory;
		if (test->preemptees)
			FREE_NULL_LIST(*test->preemptees);
	}
}

static void _try_with_donors(struct attempt *attempt,
			     struct placement *placement)
{
	struct pending_job *pending = attempt->pending;

	pending_add_candidates(pending);
	/* That settles whom the owners' shares protect. */
	request_judge(&pending->request, &pending->wants);
	attempt->donors = donors_list(&pending->request);

	if (!pending->request.barred && _try_again(attempt, false, placement))
		placement->borrows = true;
	else if (attempt->donors.count &&
		 (attempt->test->mode == SELECT_MODE_RUN_NOW))
		_explain(attempt, placement);
	free(attempt->donors.items);
}

extern struct placement memory_placement_try(const struct job_test *test,
					     struct pending_job *pending,
					     struct verdict licenses)
{
	struct attempt attempt = { test, pending, .licenses = licenses };
	struct placement placement;

	/* Slurm names candidates only once it has tried all the nodes. */
	if (!pending->request.taker.takes_memory || !test->candidates ||
	    licenses.refusal)
		return placement_try(test, pending, licenses);

	attempt.nodes = bit_copy(test->nodes);
	attempt.memory = test->job->details->pn_min_memory;
	placement = placement_try(test, pending, licenses);
	if (!_starts_now(test, placement))
		_try_with_donors(&attempt, &placement);
	FREE_NULL_BITMAP(attempt.nodes);
	return placement;
}

extern void memory_placement_note(struct pending_job *pending)
{
	struct memory_list allocs;

	if (!pending->request.taker.takes_memory)
		return;
	allocs = job_memory_of(pending->job);
	request_set_memory(&pending->request, &allocs);
	free(allocs.items);
}
