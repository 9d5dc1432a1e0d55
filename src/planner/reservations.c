/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/reservations.h"

#define UNRESERVED INT32_MAX

static int32_t *from, *until; /* by node */
static int32_t *reserved;
static size_t reserved_count;

static int32_t _minute_of(msec_t moment)
{
	return min64(moment / RESOLUTION - model.now / RESOLUTION, UNRESERVED);
}

static msec_t _moment_of(int32_t minute)
{
	return (minute == UNRESERVED) ?
		       NEVER :
		       ((model.now / RESOLUTION + minute) * RESOLUTION);
}

extern struct period period_of(msec_t start, msec_t length)
{
	return (struct period){ _minute_of(start),
				_minute_of(start + length + RESOLUTION - 1) };
}

extern msec_t period_end(struct period period)
{
	return _moment_of(period.until);
}

extern void reservations_set_up(void)
{
	from = mem_zeroed(nodes_padded(), sizeof(*from));
	until = mem_zeroed(nodes_padded(), sizeof(*until));
	reserved = mem_zeroed(model.node_count, sizeof(*reserved));
	FOR_EACH(minute, from, model.node_count)
		*minute = UNRESERVED;
}

extern void reservations_add(int32_t node, struct period period)
{
	if (from[node] == UNRESERVED)
		reserved[reserved_count++] = node;
	from[node] = min64(from[node], period.from);
	until[node] = max64(until[node], period.until);
}

extern void reservations_drop(void)
{
	FOR_EACH(node, reserved, reserved_count) {
		from[*node] = UNRESERVED;
		until[*node] = 0;
	}
	reserved_count = 0;
}

extern bool reservations_cover_all(void)
{
	return reserved_count == model.node_count;
}

extern bool reservations_spare(int32_t node, struct period period)
{
	return (period.until <= from[node]) | (period.from >= until[node]);
}

extern int32_t reservations_clear_cores(const struct open_cores *open,
					struct period period)
{
	size_t count = nodes_padded();
	int32_t cpus = 0;

	if (!reserved_count)
		return open->total;
	for (size_t i = 0; i < count; i++)
		cpus += open->on_node[i] & -((period.until <= from[i]) |
					     (period.from >= until[i]));
	return cpus;
}

extern msec_t reservations_close_at(const struct open_cores *open)
{
	size_t count = nodes_padded();
	int32_t latest = 0;

	for (size_t i = 0; i < count; i++) {
		int32_t minute = from[i] & -(open->on_node[i] > 0);

		latest = (minute > latest) ? minute : latest;
	}
	return _moment_of(latest);
}
