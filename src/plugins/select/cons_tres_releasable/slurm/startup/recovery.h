/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has the nodes register after a start, for core/ to know when they have. */
#ifndef RELEASABLE_RECOVERY_H
#define RELEASABLE_RECOVERY_H

extern void recovery_begin(void);

/* For each pass of the worker. */
extern void recovery_advance(void);

#endif
