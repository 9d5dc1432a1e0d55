/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The node hooks of the last good releasable.conf, as a node keeps them. They
 * are a config of which only the names, node hooks, time limits and servers
 * are set.
 */
#ifndef RELEASABLE_KEPT_HOOKS_H
#define RELEASABLE_KEPT_HOOKS_H

#include "common/config.h"

/*
 * A node cannot tell a misspelled name from a new one. So if `config` brings a
 * new name, the resources that it lacks are added to it from `kept`, as retired
 * ones. Their hooks run only if the controller still releases them.
 */
extern void kept_hooks_carry_over(struct config *config,
				  const struct config *kept);

/* free() the result. */
extern char *kept_hooks_format(const struct config *config);

/* Changes `text`. If it is unusable, returns false and leaves `kept` empty. */
extern bool kept_hooks_parse(char *text, struct config *kept);

#endif
