/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An owner's job can be behind thousands that wait for its tokens, and Slurm
 * gives up on a queue after a hundred jobs, or after two seconds. So while such
 * a job waits, its priority is raised past the jobs that lack tokens. It passes
 * no job that could be waiting for nodes.
 */
#ifndef RELEASABLE_OWNER_QUEUE_H
#define RELEASABLE_OWNER_QUEUE_H

#include "slurm/plugin_state.h"

/* For each pass. It looks every few seconds. */
extern void owner_queue_look(void);

/* Puts the priorities back, before Slurm saves them for another controller. */
extern void owner_queue_lower(void);

#endif
