/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one thread that advances handovers. */
#ifndef RELEASABLE_WORKER_H
#define RELEASABLE_WORKER_H

extern void worker_start(void);
extern void worker_stop(void);

#endif
