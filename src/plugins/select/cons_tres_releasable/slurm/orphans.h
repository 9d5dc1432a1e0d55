/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs that Slurm has ended while one of their nodes is DOWN. */
#ifndef RELEASABLE_ORPHANS_H
#define RELEASABLE_ORPHANS_H

#include "controller.h"

/* Call while the job ends: Slurm is about to forget its nodes and steps. */
extern void orphans_remember(struct holder *holder, job_record_t *job);

/* Call once Slurm has let the job go. True if a node may have been DOWN. */
extern bool orphans_find_down_nodes(struct holder *holder);

/* Logs that its tokens are withheld, or that they no longer are. */
extern void orphans_report(const struct holder *holder);

#endif
