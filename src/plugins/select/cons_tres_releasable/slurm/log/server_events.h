/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts what a license server has said into words. */
#ifndef RELEASABLE_SERVER_EVENTS_H
#define RELEASABLE_SERVER_EVENTS_H

#include "slurm/plugin_state.h"

/* For EFFECT_REPORT_SERVER and EFFECT_REPORT_NO_ANSWER. */
extern void server_events_count(const struct effect *report);

extern void server_events_use(const struct holder *holder,
			      const struct resource *resource,
			      const job_record_t *job);
extern void server_events_kept(const struct holder *holder,
			       const struct resource *resource,
			       const job_record_t *job);

#endif
