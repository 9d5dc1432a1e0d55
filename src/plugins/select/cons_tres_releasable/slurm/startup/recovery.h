/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The pause after a controller starts or takes over.
 *
 * Slurm saves its state seconds late, so after a crash a job that it knows
 * nothing of may be using tokens. It kills such a job when the node registers.
 * Until the nodes have, no job gets tokens.
 */
#ifndef RELEASABLE_RECOVERY_H
#define RELEASABLE_RECOVERY_H

extern void recovery_begin(void);

/* For each pass of the worker. */
extern void recovery_advance(void);

#endif
