/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out the effects that only the worker may, under Slurm's locks. */
#ifndef RELEASABLE_ACTIONS_H
#define RELEASABLE_ACTIONS_H

#include "slurm/plugin_state.h"

extern void actions_flush(void);

/* Has the nodes register, so that Slurm learns which jobs they really run. */
extern void actions_request_registration(bitstr_t *nodes);

#endif
