/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Moves a frozen job's memory to swap. Each step does so for the whole job, in
 * turn, once it is frozen itself: the first moves nearly all, the last leaves
 * nothing out, and none needs to hear from another.
 */
#ifndef RELEASABLE_SWAP_OUT_H
#define RELEASABLE_SWAP_OUT_H

#include "common/enums.h"
#include "job_cgroup.h"

/*
 * Takes as long as the disk does, and asks `goes_on` between short pieces of
 * work. Returns SWAP_DONE when no more will leave, a failure, or SWAP_UNDER_WAY
 * if it was told to stop. The job's limits are then as they were.
 */
extern enum swap swap_out(const struct job_cgroup *cgroup,
			  bool (*goes_on)(void));

#endif
