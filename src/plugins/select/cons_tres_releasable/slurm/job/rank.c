/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/rank.h"

extern uint32_t rank_of(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	const slurmdb_qos_rec_t *qos = job->qos_ptr;
	int64_t preempts, priority;

	if (!preempt_by_qos)
		return job->part_ptr ? job->part_ptr->priority_tier : 0;
	if (!qos)
		return 0;
	assoc_mgr_lock(&locks);
	preempts = qos->preempt_bitstr ? bit_set_count(qos->preempt_bitstr) : 0;
	priority = qos->priority;
	assoc_mgr_unlock(&locks);
	/* Sites often leave Priority equal, and order QOS by Preempt alone. */
	return (min64(preempts, 0x7fff) << 16) | min64(priority, 0xffff);
}

extern bool rank_is_above(const job_record_t *job, const job_record_t *other)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	bitstr_t *preempts;
	bool is_above;

	if (job->part_ptr->priority_tier != other->part_ptr->priority_tier)
		return job->part_ptr->priority_tier >
		       other->part_ptr->priority_tier;
	if (!preempt_by_qos || !job->qos_ptr || !other->qos_ptr)
		return false;
	assoc_mgr_lock(&locks);
	preempts = job->qos_ptr->preempt_bitstr;
	is_above = preempts && (other->qos_ptr->id < bit_size(preempts)) &&
		   bit_test(preempts, other->qos_ptr->id);
	assoc_mgr_unlock(&locks);
	return is_above;
}
