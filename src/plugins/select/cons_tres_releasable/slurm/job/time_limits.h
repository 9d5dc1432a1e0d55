/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How long a job may yet run, and how much later it could end. */
#ifndef RELEASABLE_TIME_LIMITS_H
#define RELEASABLE_TIME_LIMITS_H

#include "slurm/plugin_state.h"

/* Of a job in any state but ended; NEVER if it has no limit. */
extern msec_t time_limits_left(const job_record_t *job);

/*
 * The delay that would push its end past its own reservation, or into another
 * of `nodes`, which may be NULL. NEVER if there is no such reservation.
 */
extern msec_t time_limits_slack(const job_record_t *job, bitstr_t *nodes);

#endif
