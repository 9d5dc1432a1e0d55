/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job shows of a handover: its record, and its Reason. */
#ifndef RELEASABLE_COMMENT_H
#define RELEASABLE_COMMENT_H

#include "slurm/schedule/pending_job.h"

/* As record_parse(), with its times on the ledger's clock. */
extern enum record_result comment_read(const job_record_t *job,
				       struct record *record);

extern void comment_save(const struct holder *holder, job_record_t *job);

extern void comment_set_reason(const struct holder *holder, job_record_t *job);

/* Queues the comment for slurmdbd, which Slurm does not do by itself. */
extern void comment_send_to_accounting(job_record_t *job);

/* Records why a pending job got no tokens; CAUSE_NONE if they were not why. */
extern void comment_pending(const struct pending_job *pending,
			    enum cause cause);

/* Names the nodes anew in the records of the jobs that are pending for one. */
extern void comment_renew_silent_nodes(void);

/* The wall clock has stepped, and the records' times must go with it. */
extern void comment_shift_times(msec_t step);

/* Mode=Observe notes the victims in the record, so as to log them only once. */
extern void comment_observed(const struct pending_job *pending);
extern bool comment_is_observed(const job_record_t *job);

#endif
