/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts releasable.conf in force. A file with a mistake changes nothing: the
 * last good one, from the state file, stays in force.
 */
#ifndef RELEASABLE_READ_CONFIG_H
#define RELEASABLE_READ_CONFIG_H

#include "slurm/plugin_state.h"

/* Sets up an empty ledger. With no good file at all, it has no resources. */
extern void read_config_load(void);

/*
 * A name that Slurm lacks is a mistake too, so this may set the ledger up anew.
 * Needs Slurm's licenses and nodes loaded.
 */
extern void read_config_check(void);

/* Reports GRES with device files, which Slurm may learn of only from a node. */
extern void read_config_check_devices(void);

#endif
