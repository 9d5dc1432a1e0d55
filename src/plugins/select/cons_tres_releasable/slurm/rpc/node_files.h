/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has configless mode send releasable.conf to the nodes with Slurm's files. */
#ifndef RELEASABLE_NODE_FILES_H
#define RELEASABLE_NODE_FILES_H

#include "slurm/plugin_state.h"

/* Call each time that Slurm reads its configuration, once ours is in force. */
extern void node_files_offer_config(void);

#endif
