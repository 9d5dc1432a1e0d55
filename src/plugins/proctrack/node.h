/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every file of the node plugins shares. */
#ifndef RELEASABLE_NODE_H
#define RELEASABLE_NODE_H

#include "common/compat.h"

#include "src/common/run_in_daemon.h"
#include "src/slurmd/slurmd/slurmd.h"
#include "src/slurmd/slurmstepd/slurmstepd_job.h"

#pragma weak conf

/* A step logs to its user's stderr as well, but only errors. */
#define TELL(...) info("releasable: " __VA_ARGS__)

#endif
