/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells core/ what Slurm knows about each holder. */
#ifndef RELEASABLE_FACTS_H
#define RELEASABLE_FACTS_H

#include "controller.h"

/* PriorityTier, or under preempt/qos a number that orders the QOS. */
extern uint32_t facts_rank(const job_record_t *job);

/* All but what other jobs decide. `job` is NULL if Slurm has purged it. */
extern void facts_read_job(struct holder *holder, job_record_t *job);

/* Every fact of one holder, or of all. */
extern void facts_read_holder(struct holder *holder, job_record_t *job);
extern void facts_read_all(void);

/* Some job has started, stopped or ended, which may change a victim's claim. */
extern void facts_outdate(void);

/* What a bid needs, at no cost while nothing has changed. */
extern void facts_freshen(void);

#endif
