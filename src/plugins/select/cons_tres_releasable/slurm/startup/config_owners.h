/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks Owners against Slurm's accounts and the pool. */
#ifndef RELEASABLE_CONFIG_OWNERS_H
#define RELEASABLE_CONFIG_OWNERS_H

#include "slurm/plugin_state.h"

/* Call accounts_refresh() first. Returns false with the first mistake. */
extern bool config_owners_check(const struct resource *resource,
				struct conf_error *mistake);

#endif
