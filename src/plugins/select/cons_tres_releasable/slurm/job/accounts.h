/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's accounts, for Owners. These take the association read lock. */
#ifndef RELEASABLE_ACCOUNTS_H
#define RELEASABLE_ACCOUNTS_H

#include "slurm/plugin_state.h"

/* NULL if no resource has Owners, or the job has no account. */
extern const struct account *accounts_of(const job_record_t *job);

/* Reads the tree and the pools' sizes anew; sacctmgr changes them with no
 * callback. */
extern void accounts_refresh(void);

/* Whether Slurm has heard of its accounts at all. */
extern bool accounts_are_known(void);

#endif
