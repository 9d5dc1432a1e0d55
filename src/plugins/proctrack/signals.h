/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Delivers signals to a step's processes. */
#ifndef RELEASABLE_SIGNALS_H
#define RELEASABLE_SIGNALS_H

#include "node.h"

/* To whom Slurm's tracker sends it, and to the tasks that are starting. */
extern int signals_send(const stepd_step_rec_t *step, int signal);

/*
 * For the suspension of a job with tokens. Every process gets SIGTSTP and
 * SIGCONT once, where proctrack/cgroup would send them only to the tasks.
 */
extern int signals_send_to_all(const stepd_step_rec_t *step, int signal);

/* Keeps a process in the step when its parent ends, as a cgroup does. */
extern void signals_keep_orphans(const stepd_step_rec_t *step);

#endif
