/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a node's hooks for a job, as one of its tasks would run. */
#ifndef RELEASABLE_NODE_HOOKS_H
#define RELEASABLE_NODE_HOOKS_H

#include "node.h"

#include "common/config.h"

extern bool node_hooks_exist(const struct config *config);

/* False if one has failed, which is then in the report. */
extern bool node_hooks_run(const struct config *config, enum hook hook,
			   const stepd_step_rec_t *step);

#endif
