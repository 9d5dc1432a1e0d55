/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one thread that advances handovers, and its mailbox. Any thread may call.
 */
#ifndef RELEASABLE_WORKER_H
#define RELEASABLE_WORKER_H

#include "slurm/rpc/hooks.h"

extern void worker_start(void);
extern void worker_stop(void);

/* Makes sure of a pass at `moment` or before. */
extern void worker_wake(msec_t moment);

/* Has the next pass look for new holders. Needs the job write lock. */
extern void worker_scan_soon(void);

extern void worker_post_answer(uint32_t job_id, uint32_t request_id,
			       unsigned seen);

/* Takes `run` over. */
extern void worker_post_hook(struct hook_task *run);

#endif
