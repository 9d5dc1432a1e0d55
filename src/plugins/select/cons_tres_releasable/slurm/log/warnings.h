/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What needs an operator: in slurmctld's log, and in the event log. */
#ifndef RELEASABLE_WARNINGS_H
#define RELEASABLE_WARNINGS_H

#include "common/text.h"
#include "slurm/plugin_state.h"

/* `job` may be NULL. */
extern void warnings_write(const job_record_t *job, const char *format, ...)
	PRINTF_LIKE(2);

extern void warnings_node(const struct effect *report,
			  const struct holder *holder);
extern void warnings_lost_job(const job_record_t *job, bool is_requeued);
extern void warnings_invariant(const struct effect *report);

#endif
