/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds the names in releasable.conf against Slurm's licenses and GRES. */
#ifndef RELEASABLE_CONFIG_NAMES_H
#define RELEASABLE_CONFIG_NAMES_H

#include "slurm/plugin_state.h"

struct config_names {
	struct names {
		const char **names;
		size_t count;
	} of_kind[2]; /* by is_gres */
};

enum name_result {
	NAME_IS_GOOD,
	NAME_IS_UNKNOWN,
	NAME_MAY_COME, /* with `sacctmgr add resource`, or a dynamic node */
	NAME_HAS_DEVICES,
};

/* Needs Slurm's licenses and nodes loaded. */
extern struct config_names config_names_read(void);
extern void config_names_free(struct config_names *known);

/* Gives the resource Slurm's letter case, or fills `mistake`. */
extern enum name_result config_names_check(const struct config_names *known,
					   struct resource *resource,
					   struct conf_error *mistake);

#endif
