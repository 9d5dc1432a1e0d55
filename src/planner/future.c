/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/future.h"

#include <string.h>

static uint32_t known_tier;
static struct gains gains; /* of the first jobs of `allocated`, in order */
static struct position {
	size_t cores;
	size_t others;
} *gains_up_to, applied; /* by job: its own and all before */
static size_t known_ends;
static struct open_cores open;

extern void future_forget(void)
{
	ASSERT(!applied.cores && !applied.others);
	gains.cores.count = gains.others.count = known_ends = 0;
}

static void _copy_present(uint32_t tier)
{
	size_t size = nodes_padded() * sizeof(*open.on_node);

	if (!open.on_node)
		open.on_node = mem_zeroed(1, size);
	memcpy(open.on_node, nodes_open(tier)->on_node, size);
	open.total = nodes_open(tier)->total;
	open.tier = tier;
}

extern const struct open_cores *future_visit(uint32_t tier, size_t ends)
{
	struct position last = { 0 };
	int32_t opened = 0;

	if (tier != known_tier)
		future_forget();
	known_tier = tier;
	while (known_ends < ends) {
		nodes_list_gains(model.allocated[known_ends], tier, &gains);
		APPEND(gains_up_to, known_ends,
		       (struct position){ gains.cores.count,
					  gains.others.count });
	}
	if (ends)
		last = gains_up_to[ends - 1];
	if (!applied.cores)
		_copy_present(tier);
	FOR_EACH(part, gains.cores.items + applied.cores,
		 last.cores - applied.cores) {
		open.on_node[part->node] += part->cpus;
		opened += part->cpus;
	}
	open.total += opened;
	FOR_EACH(gain, gains.others.items + applied.others,
		 last.others - applied.others)
		*gain->count += gain->amount;
	applied = last;
	return &open;
}

extern void future_leave(void)
{
	FOR_EACH(gain, gains.others.items, applied.others)
		*gain->count -= gain->amount;
	applied = (struct position){ 0 };
}
