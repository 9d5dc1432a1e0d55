/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes that a cycle of a scheduler keeps for jobs that are ahead in the
 * queue. Like backfill's, they begin and end on whole minutes.
 */
#ifndef RELEASABLE_PLANNER_RESERVATIONS_H
#define RELEASABLE_PLANNER_RESERVATIONS_H

#include "planner/nodes.h"

#define RESOLUTION SECONDS(60)

/* In minutes from now: 32 bits let the compiler compare several nodes at once.
 */
struct period {
	int32_t from;
	int32_t until;
};

/* The whole minutes that cover that time. */
extern struct period period_of(msec_t start, msec_t length);
extern msec_t period_end(struct period period);

extern void reservations_set_up(void);

/* A gap between two reservations of a node counts as reserved. */
extern void reservations_add(int32_t node, struct period period);
extern void reservations_drop(void);
extern bool reservations_cover_all(void);

extern bool reservations_spare(int32_t node, struct period period);

/* Those of the open cores whose nodes are spared. */
extern int32_t reservations_clear_cores(const struct open_cores *open,
					struct period period);

/* When the last node that has open cores is reserved, or NEVER. */
extern msec_t reservations_close_at(const struct open_cores *open);

#endif
