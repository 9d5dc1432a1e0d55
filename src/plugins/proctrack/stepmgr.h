/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Under stepmgr, the extern step on a job's first node creates the job's steps,
 * from a copy of the job that Slurm never tells of a suspension. These bar new
 * steps there, and stop the copy's clocks. They do nothing in any other step.
 */
#ifndef RELEASABLE_STEPMGR_H
#define RELEASABLE_STEPMGR_H

#include "node.h"

/* The controller is about to suspend the job; see SIGNAL_BAR_STEPS. */
extern void stepmgr_bar_briefly(void);

extern void stepmgr_suspend(void);
extern void stepmgr_resume(const stepd_step_rec_t *step);

/* Call before slurmstepd frees its copy. */
extern void stepmgr_end(void);

#endif
