/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's quick pass tests the first hundred jobs, and its full one comes once
 * a minute. An owner's job can be behind thousands that wait for its tokens.
 */
#ifndef RELEASABLE_OWNER_QUEUE_H
#define RELEASABLE_OWNER_QUEUE_H

#include "slurm/plugin_state.h"

/* Has Slurm test its whole queue, if such a job waits and may now get further.
 */
extern void owner_queue_look(void);

#endif
