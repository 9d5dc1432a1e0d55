/* SPDX-License-Identifier: GPL-2.0-or-later */
/* ENDED: from a job's end in Slurm until nothing of it can be left. */
#ifndef RELEASABLE_JOB_END_H
#define RELEASABLE_JOB_END_H

#include "core/state/ledger.h"

enum ending {
	ENDING_BY_ITSELF,
	ENDING_KILLED,
	ENDING_PREEMPTED,
};

/* `nodes` is its host list. It and `batch_host` may be NULL. */
extern void job_end_begin(struct ledger *ledger, struct holder *holder,
			  enum ending ending, const char *nodes,
			  const char *batch_host);

/* Its batch script has reported a signal or a failure, so the kill found it. */
extern void job_end_script_reported(struct holder *holder);

/* Once Slurm has let the job go, and unconfirmed.h has been told its nodes. */
extern void job_end_settle(struct ledger *ledger, struct holder *holder);

extern void job_end_advance(struct ledger *ledger, struct holder *holder,
			    bool someone_waits);

/* Whether the ledger can do without the holder. */
extern bool job_end_is_over(const struct holder *holder);

#endif
