/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/cores.h"

#include "slurm/job/job_info.h"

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

static bool _outranks(job_record_t *other, job_record_t *job)
{
	if (other->part_ptr->priority_tier != job->part_ptr->priority_tier)
		return other->part_ptr->priority_tier >
		       job->part_ptr->priority_tier;
	return preempt_by_qos && other->qos_ptr && job->qos_ptr &&
	       other->qos_ptr->preempt_bitstr &&
	       (job->qos_ptr->id < bit_size(other->qos_ptr->preempt_bitstr)) &&
	       bit_test(other->qos_ptr->preempt_bitstr, job->qos_ptr->id);
}

/* How a job that stands on the same cores bears on `job`. */
static enum cores _bearing(job_record_t *job, bool coreless,
			   job_record_t *other)
{
	const struct holder *holder = ledger_find(&ledger, other->job_id);
	bool is_neighbor = other->part_ptr == job->part_ptr;
	enum cores taken =
		IS_JOB_COMPLETING(other) ? CORES_CLEARING : CORES_TAKEN;

	if (IS_JOB_SUSPENDED(other)) {
		bool is_returning =
			holder && (holder->saved.phase == PHASE_REACQUIRING);

		if (coreless && is_neighbor && cores_are_allocated(other))
			return CORES_TAKEN;
		/* Only a job between two time slices is about to run again. */
		if (!is_returning && (!is_neighbor || !other->priority ||
				      (holder && holder_is_lent(holder))))
			return CORES_FREE;
	}

	if (_outranks(other, job))
		return taken;
	if (other->part_ptr->priority_tier < job->part_ptr->priority_tier)
		return (slurm_job_preempt_mode(other) == PREEMPT_MODE_SUSPEND) ?
			       CORES_FREE :
			       taken;
	if (IS_JOB_COMPLETING(other))
		return CORES_CLEARING;
	if (!is_neighbor || coreless)
		return CORES_TAKEN;
	return (slurm_conf.preempt_mode & PREEMPT_MODE_GANG) ? CORES_SHARED :
							       CORES_FREE;
}

extern void cores_read(struct holder_info *info, job_record_t *job,
		       const struct occupants *occupants)
{
	info->cores = CORES_FREE;
	info->outranked_by = 0;
	info->coreless = IS_JOB_SUSPENDED(job) && !cores_are_allocated(job);

	for (size_t i = 0; i < occupants->count; i++) {
		job_record_t *other = occupants->jobs[i];
		enum cores bearing;

		if ((other == job) || !cores_overlap(job, other))
			continue;
		bearing = _bearing(job, info->coreless, other);
		info->cores = max64(info->cores, bearing);
		if (IS_JOB_RUNNING(other) && _outranks(other, job))
			info->outranked_by = other->job_id;
	}
}
