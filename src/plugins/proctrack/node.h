/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every file of the node plugins shares. */
#ifndef RELEASABLE_NODE_H
#define RELEASABLE_NODE_H

#include "common/compat.h"

#include "common/util.h"
#include "src/common/run_in_daemon.h"
#include "src/slurmd/slurmd/slurmd.h"
#include "src/slurmd/slurmstepd/slurmstepd_job.h"

#pragma weak conf

/* A step logs to its user's stderr as well, but only errors. */
#define TELL(...) info("releasable: " __VA_ARGS__)

static inline msec_t node_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return SECONDS(now.tv_sec) + (now.tv_nsec / 1000000);
}

static inline bool node_lists(const pid_t *pids, int count, pid_t pid)
{
	for (int i = 0; i < count; i++)
		if (pids[i] == pid)
			return true;
	return false;
}

#endif
