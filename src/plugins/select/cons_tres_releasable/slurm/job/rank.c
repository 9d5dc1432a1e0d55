/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/rank.h"

/* A pass asks about many jobs, but few pairs of QOS. */
static struct answer {
	uint32_t qos, other;
	bool preempts;
} answers[64];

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

extern struct standing rank_standing(const job_record_t *job)
{
	return (struct standing){ rank_of(job),
				  job->qos_ptr ? job->qos_ptr->id : 0,
				  job->priority };
}

static bool _qos_preempts(uint32_t id, uint32_t other)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	const slurmdb_qos_rec_t *qos = NULL;
	bool preempts = false;

	assoc_mgr_lock(&locks);
	if (assoc_mgr_qos_list)
		qos = list_find_first_ro(assoc_mgr_qos_list,
					 slurmdb_find_qos_in_list, &id);
	if (qos && (id == other))
		preempts = (qos->preempt_mode | slurm_conf.preempt_mode) &
			   PREEMPT_MODE_WITHIN;
	else if (qos && qos->preempt_bitstr &&
		 (other < bit_size(qos->preempt_bitstr)))
		preempts = bit_test(qos->preempt_bitstr, other);
	assoc_mgr_unlock(&locks);
	return preempts;
}

extern bool rank_qos_may_preempt(struct standing job, struct standing other)
{
	struct answer *answer =
		&answers[((7 * job.qos) + other.qos) % LENGTH(answers)];

	if ((answer->qos != job.qos) || (answer->other != other.qos))
		*answer = (struct answer){ job.qos, other.qos,
					   _qos_preempts(job.qos, other.qos) };
	return answer->preempts &&
	       ((job.qos != other.qos) || (job.priority > other.priority));
}

extern void rank_forget(void)
{
	memset(answers, 0, sizeof(answers));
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
