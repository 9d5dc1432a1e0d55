/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A node hook gets the job's environment, which the job's owner chose. What
 * could change the site's program, and not just inform it, gets another name.
 */
#ifndef RELEASABLE_HOOK_ENVIRONMENT_H
#define RELEASABLE_HOOK_ENVIRONMENT_H

#include "node.h"

#include "common/config.h"
#include "common/hook_call.h"

extern void hook_environment_set(struct hook_call *call, char *const *of_job,
				 const struct server_settings *server);

#endif
