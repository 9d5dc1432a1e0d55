/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets the nodes' GRES counts from the ledger, where Slurm's own would be
 * wrong. */
#ifndef RELEASABLE_GRES_RECOUNT_H
#define RELEASABLE_GRES_RECOUNT_H

/*
 * Calls `rebuild`, in which Slurm charges every suspended job and skips the
 * jobs that then no longer fit. Makes room for all first, and recounts after.
 */
extern int gres_recount_around(int (*rebuild)(void));

/* A count cannot stand above its pool, so it is redone at each change. */
extern void gres_recount_overdrawn(void);

#endif
