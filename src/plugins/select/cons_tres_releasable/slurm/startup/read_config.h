/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads releasable.conf, and holds it against what Slurm has. */
#ifndef RELEASABLE_READ_CONFIG_H
#define RELEASABLE_READ_CONFIG_H

#include "slurm/plugin_state.h"

/* Sets up an empty ledger. A missing or wrong file leaves it no resources. */
extern void read_config_load(void);

/* Reports names that Slurm lacks. Needs Slurm's licenses and nodes loaded. */
extern void read_config_check(void);

/* Reports GRES with device files, which Slurm may learn of only from a node. */
extern void read_config_check_devices(void);

#endif
