/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm takes a node whose jobs are all suspended for idle: a drained one looks
 * ready for a reboot, and a dynamic one can be deleted. While such a node holds
 * a victim, the plugin counts one more running job on it.
 */
#ifndef RELEASABLE_VICTIM_NODES_H
#define RELEASABLE_VICTIM_NODES_H

#include "slurm/plugin_state.h"

/* Call after each pass, with Slurm's node write lock. */
extern void victim_nodes_update(void);

/* Call as a job ends, so that Slurm itself finds its nodes drained. */
extern void victim_nodes_release(void);

/* Call when Slurm has read its nodes anew, and so counts their jobs from zero.
 */
extern void victim_nodes_forget(void);

#endif
