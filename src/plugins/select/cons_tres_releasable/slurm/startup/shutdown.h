/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A shutdown or reconfigure frees the lists of gang scheduling, and only then
 * waits for Slurm's agents. One that completes a job in between crashes
 * slurmctld. Sites turn GANG on for this plugin, so we let them finish first.
 */
#ifndef RELEASABLE_SHUTDOWN_H
#define RELEASABLE_SHUTDOWN_H

#include "slurm/plugin_state.h"

/* Does nothing unless Slurm is shutting down. Call it with no lock held. */
extern void shutdown_wait_for_agents(void);

#endif
