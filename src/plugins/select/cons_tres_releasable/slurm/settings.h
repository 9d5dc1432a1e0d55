/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads releasable.conf, and holds it against what Slurm has. */
#ifndef RELEASABLE_SETTINGS_H
#define RELEASABLE_SETTINGS_H

#include "controller.h"

/* Sets up an empty ledger. A missing or wrong file leaves it no resources. */
extern void settings_load(void);

/* Reports names that Slurm lacks. Needs Slurm's licenses and nodes loaded. */
extern void settings_check(void);

/* Reports GRES with device files, which Slurm may learn of only from a node. */
extern void settings_check_devices(void);

#endif
