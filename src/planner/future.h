/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes as they will be once jobs have reached their time limits. A cycle
 * of backfill looks ahead for one pending job after another, so what each end
 * frees is worked out once and then replayed.
 */
#ifndef RELEASABLE_PLANNER_FUTURE_H
#define RELEASABLE_PLANNER_FUTURE_H

#include "planner/nodes.h"

/* Call when the model's `allocated` may have changed. */
extern void future_forget(void);

/*
 * Returns the cores that are open to `tier`, and sets the free memory and GRES,
 * as if the first `ends` jobs of `allocated` were gone. `ends` may only grow
 * until future_leave().
 */
extern const struct open_cores *future_visit(uint32_t tier, size_t ends);

/* Back to the present. Call it before anything is allocated. */
extern void future_leave(void);

#endif
