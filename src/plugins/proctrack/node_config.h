/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node's releasable.conf. The hooks of the last good one are kept in slurmd's
 * spool folder, and stay in force while the file has a mistake or is missing.
 */
#ifndef RELEASABLE_NODE_CONFIG_H
#define RELEASABLE_NODE_CONFIG_H

#include "node.h"

#include "common/config.h"

/*
 * Logs a mistake. False if the node has never had a good file. Free `config` in
 * either case.
 */
extern bool node_config_load(struct config *config);

/* The same, quietly: it keeps a good file's hooks before a mistake can land. */
extern void node_config_keep(struct config *config);

/* Tells `doctor`'s probe where this node looks, which configless mode moves. */
extern void node_config_export_path(stepd_step_rec_t *step);

#endif
