/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out the effects that only the worker may, under Slurm's locks. */
#ifndef RELEASABLE_ACTIONS_H
#define RELEASABLE_ACTIONS_H

extern void actions_flush(void);

#endif
