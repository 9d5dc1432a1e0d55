/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Makes the steps of a job on one node act as one: PreSuspend runs before the
 * first of them stops, and PostResume after the last has continued. Both come
 * from the releasable.conf that was in force at the suspend.
 *
 * Each step is a process of its own. They agree through byte locks on one empty
 * file, which need no cleaning up and go away with a step that dies.
 */
#ifndef RELEASABLE_SUSPENSION_H
#define RELEASABLE_SUSPENSION_H

#include "node.h"

extern void suspension_begin(stepd_step_rec_t *step);
extern void suspension_end(stepd_step_rec_t *step);

/* Whether the step is being suspended, or is so, and its job has tokens. */
extern bool suspension_has_tokens(void);

#endif
