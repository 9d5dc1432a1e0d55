/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/cores.h"

#include "core/policy/shared_cores.h"
#include "slurm/job/rank.h"

static bool _has_cores(const job_record_t *job)
{
	return job->part_ptr && job->job_resrcs &&
	       job->job_resrcs->core_bitmap && job->job_resrcs->node_bitmap;
}

static int _gather(void *item, void *argument)
{
	struct occupants *occupants = argument;
	job_record_t *job = item;

	if ((IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job) ||
	     IS_JOB_COMPLETING(job)) &&
	    _has_cores(job))
		APPEND(occupants->jobs, occupants->count, job);
	return 0;
}

extern struct occupants cores_occupants(void)
{
	struct occupants occupants = { 0 };

	list_for_each_ro(job_list, _gather, &occupants);
	return occupants;
}

static bitstr_t *_cores_on_node(job_resources_t *resources, int node)
{
	return copy_job_resources_node(
		resources,
		bit_set_count_range(resources->node_bitmap, 0, node));
}

extern bool cores_overlap(const job_record_t *a, const job_record_t *b)
{
	bool overlap = false;
	bitstr_t *a_nodes, *b_nodes;

	if (!_has_cores(a) || !_has_cores(b))
		return false;
	a_nodes = a->job_resrcs->node_bitmap;
	b_nodes = b->job_resrcs->node_bitmap;
	if ((bit_size(a_nodes) != bit_size(b_nodes)) ||
	    !bit_overlap_any(a_nodes, b_nodes))
		return false;

	for (int node = 0; !overlap && next_node_bitmap(a_nodes, &node);
	     node++) {
		bitstr_t *ours, *theirs;

		if (!bit_test(b_nodes, node))
			continue;
		ours = _cores_on_node(a->job_resrcs, node);
		theirs = _cores_on_node(b->job_resrcs, node);
		overlap = ours && theirs &&
			  (bit_size(ours) == bit_size(theirs)) &&
			  bit_overlap_any(ours, theirs);
		FREE_NULL_BITMAP(ours);
		FREE_NULL_BITMAP(theirs);
	}
	return overlap;
}

extern bool cores_are_allocated(const job_record_t *job)
{
	for (part_res_record_t *part = select_part_record; part;
	     part = part->next) {
		if ((part->part_ptr != job->part_ptr) || !part->row)
			continue;
		for (int row = 0; row < part->num_rows; row++)
			for (uint32_t i = 0; i < part->row[row].num_jobs; i++)
				if (part->row[row].job_list[i] ==
				    job->job_resrcs)
					return true;
	}
	return false;
}

static struct neighbor _neighbor(const job_record_t *job, job_record_t *other)
{
	struct neighbor neighbor = {
		.job_id = other->job_id,
		.status = IS_JOB_COMPLETING(other) ? STATUS_COMPLETING :
						     STATUS_RUNNING,
		.outranks = rank_is_above(other, job),
		.is_in_lower_tier = other->part_ptr->priority_tier <
				    job->part_ptr->priority_tier,
		.is_in_same_partition = other->part_ptr == job->part_ptr,
		.can_be_suspended =
			slurm_job_preempt_mode(other) == PREEMPT_MODE_SUSPEND,
		.priority_is_zero = !other->priority,
		.has_cores =
			!IS_JOB_SUSPENDED(other) || cores_are_allocated(other),
	};

	if (IS_JOB_SUSPENDED(other))
		neighbor.status = STATUS_SUSPENDED;
	return neighbor;
}

extern void cores_read(struct holder_info *info, job_record_t *job,
		       const struct occupants *occupants)
{
	info->cores = CORES_FREE;
	info->outranked_by = 0;
	info->coreless = IS_JOB_SUSPENDED(job) && !cores_are_allocated(job);

	for (size_t i = 0; i < occupants->count; i++) {
		job_record_t *other = occupants->jobs[i];
		struct neighbor neighbor;

		if ((other == job) || !cores_overlap(job, other))
			continue;
		neighbor = _neighbor(job, other);
		shared_cores_add(&ledger, info, &neighbor);
	}
}
