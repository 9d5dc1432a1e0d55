/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/future.h"

#include "planner/nodes.h"

static uint32_t known_tier;
static struct gain_list gains; /* of the first jobs of `allocated`, in order */
static size_t *gains_up_to; /* by job: its own and all before */
static size_t known_ends;
static size_t applied;

extern void future_forget(void)
{
	ASSERT(!applied);
	gains.count = known_ends = 0;
}

extern void future_visit(uint32_t tier, size_t ends)
{
	size_t last;

	if (tier != known_tier)
		future_forget();
	known_tier = tier;
	while (known_ends < ends) {
		nodes_list_gains(model.allocated[known_ends], tier, &gains);
		APPEND(gains_up_to, known_ends, gains.count);
	}
	last = ends ? gains_up_to[ends - 1] : 0;
	FOR_EACH(gain, gains.items + applied, last - applied)
		*gain->count += gain->amount;
	applied = last;
}

extern void future_leave(void)
{
	FOR_EACH(gain, gains.items, applied)
		*gain->count -= gain->amount;
	applied = 0;
}
