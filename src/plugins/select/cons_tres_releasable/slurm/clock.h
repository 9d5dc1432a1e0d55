/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ledger's clock. It starts at the wall clock's time but never steps, so
 * setting the date moves no timer. Times are converted where they leave the
 * plugin or enter it. The job lock guards the conversion, which only the
 * worker changes once it has started.
 */
#ifndef RELEASABLE_CLOCK_H
#define RELEASABLE_CLOCK_H

#include <time.h>

#include "common/util.h"

extern void clock_start(void);
extern msec_t clock_now(void);
extern msec_t clock_thread_cpu(void);

/* What to add to a ledger's time to get the wall clock's. */
extern msec_t clock_to_wall(void);

/* One of Slurm's times, from before or after a step. 0 stays 0. */
extern msec_t clock_from_slurm(time_t moment);

extern bool clock_has_stepped(void);

/* Brings clock_to_wall() up to date, and returns by how much it has changed. */
extern msec_t clock_follow_step(void);

#endif
