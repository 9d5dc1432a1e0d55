/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The plugin's worker: it runs core/'s passes, and carries out their actions.
 */
#ifndef RELEASABLE_PLANNER_WORKER_H
#define RELEASABLE_PLANNER_WORKER_H

#include "planner/model.h"

/* Sets `pass_at` for the next. */
extern void worker_pass(void);

/* The job's nodes answer the question that is open, if one is. */
extern void worker_answer(struct job *job);

#endif
