/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs `releasable license-server`, on a thread that holds none of Slurm's
 * locks. */
#ifndef RELEASABLE_SERVER_QUERY_H
#define RELEASABLE_SERVER_QUERY_H

#include "slurm/plugin_state.h"

/* Returns at once; the worker gets the answer as a reply. */
extern void server_query_start(const struct effect *ask);

#endif
