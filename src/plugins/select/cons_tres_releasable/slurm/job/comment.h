/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job shows of a handover: its record, and its Reason. */
#ifndef RELEASABLE_COMMENT_H
#define RELEASABLE_COMMENT_H

#include "slurm/schedule/pending_job.h"

extern void comment_save(const struct holder *holder, job_record_t *job);

extern void comment_set_reason(const struct holder *holder, job_record_t *job);

/* Queues the comment for slurmdbd, which Slurm does not do by itself. */
extern void comment_send_to_accounting(job_record_t *job);

/* Records why a pending job got no tokens; CAUSE_NONE if they were not why. */
extern void comment_pending(const struct pending_job *pending,
			    enum cause cause);

/* Mode=Observe notes the victims in the record, so as to log them only once. */
extern void comment_observed(const struct pending_job *pending);
extern bool comment_is_observed(const job_record_t *job);

#endif
