/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's ranks. These take the QOS read lock, as sacctmgr can change a QOS. */
#ifndef RELEASABLE_RANK_H
#define RELEASABLE_RANK_H

#include "slurm/plugin_state.h"

/* PriorityTier, or under preempt/qos a number that orders the QOS. */
extern uint32_t rank_of(const job_record_t *job);

/* Whether gang scheduling gives `job` the cores that both are on. */
extern bool rank_is_above(const job_record_t *job, const job_record_t *other);

extern struct standing rank_standing(const job_record_t *job);

/* For struct site. It remembers its answers until rank_forget(). */
extern bool rank_qos_may_preempt(struct standing job, struct standing other);
extern void rank_forget(void);

#endif
