/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds, in the state file, the releasable.conf that suspended each job. */
#ifndef RELEASABLE_EARLIER_CONFIGS_H
#define RELEASABLE_EARLIER_CONFIGS_H

#include "core/state/state_format.h"

/* Once for each ledger, when it has its holders. */
extern void earlier_configs_restore(const struct saved_configs *saved);

#endif
