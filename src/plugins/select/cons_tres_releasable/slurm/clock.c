/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/clock.h"

#include <stdlib.h>

#define SMALLEST_STEP SECONDS(1)

static msec_t origin; /* of the monotonic clock, on the wall clock at first */
static msec_t to_wall, to_wall_before_step, stepped_after, steady_until;

static msec_t _read(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return SECONDS(now.tv_sec) + (now.tv_nsec / 1000000);
}

extern void clock_start(void)
{
	if (!origin)
		origin = _read(CLOCK_REALTIME) - _read(CLOCK_MONOTONIC);
	clock_follow_step();
}

extern msec_t clock_now(void)
{
	return origin + _read(CLOCK_MONOTONIC);
}

extern msec_t clock_thread_cpu(void)
{
	return _read(CLOCK_THREAD_CPUTIME_ID);
}

extern msec_t clock_to_wall(void)
{
	return to_wall;
}

extern msec_t clock_from_slurm(time_t moment)
{
	msec_t since_step = SECONDS(moment) - to_wall;

	if (!moment)
		return 0;
	/* A time since the step lies between then and now. */
	if (!stepped_after || ((since_step >= stepped_after - SECONDS(1)) &&
			       (since_step <= clock_now() + SECONDS(1))))
		return since_step;
	return SECONDS(moment) - to_wall_before_step;
}

static msec_t _step(void)
{
	msec_t before = clock_now(), wall = _read(CLOCK_REALTIME),
	       after = clock_now();
	msec_t step = wall - after - to_wall;

	/* This thread may have been kept waiting between two readings. */
	if (llabs(step) >= SMALLEST_STEP + after - before)
		return step;
	steady_until = before;
	return 0;
}

extern bool clock_has_stepped(void)
{
	return _step();
}

extern msec_t clock_follow_step(void)
{
	msec_t step = _step();

	if (!step)
		return 0;
	to_wall_before_step = to_wall;
	stepped_after = steady_until;
	to_wall += step;
	return step;
}
