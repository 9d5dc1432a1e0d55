/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Slurm, the nodes and the hooks have to say of a holder. */
#ifndef RELEASABLE_ANSWERS_H
#define RELEASABLE_ANSWERS_H

#include "core/verify/hook_run.h"

/* If the job is now STATUS_GONE, tell unconfirmed.h its nodes first. */
extern void answers_from_slurm(struct ledger *ledger, struct holder *holder,
			       const struct holder_info *info);

extern void answers_from_steps(struct ledger *ledger, uint32_t job_id,
			       uint32_t request_id, unsigned seen);

/* Call just before that, with the pids of the stopped steps. Takes them over.
 */
extern void answers_with_pids(struct ledger *ledger, uint32_t job_id,
			      uint32_t request_id, unsigned seen,
			      struct pid_list pids);

/* Likewise, with what each of those steps says of the job's memory. */
extern void answers_with_memory(struct ledger *ledger, uint32_t job_id,
				uint32_t request_id, unsigned seen,
				const struct memory_list *reports);

extern void answers_from_node(struct ledger *ledger, uint32_t job_id,
			      uint32_t request_id, unsigned seen);
extern void answers_from_hook(struct ledger *ledger,
			      const struct hook_result *result);

#endif
