/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Carries out the effects that are safe inside any of Slurm's callbacks. */
#ifndef RELEASABLE_BOOKKEEPING_H
#define RELEASABLE_BOOKKEEPING_H

extern void bookkeeping_flush(void);

/* Ends what ledger_enter() began. */
extern void ledger_leave(void);

#endif
