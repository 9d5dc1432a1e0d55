/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this slurmctld process has counted, for the metrics. */
#ifndef RELEASABLE_TOTALS_H
#define RELEASABLE_TOTALS_H

#include "common/text.h"
#include "slurm/plugin_state.h"

extern void totals_add_event(const struct effect *event,
			     const struct holder *holder);
extern void totals_add_hook_failure(enum hook hook);

/* As a JSON object. */
extern void totals_format(struct text *json);

#endif
