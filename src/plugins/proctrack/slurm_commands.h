/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Finds a job's Slurm commands that are in the middle of a request. One that is
 * stopped there times out when it continues, and keeps a daemon waiting.
 */
#ifndef RELEASABLE_SLURM_COMMANDS_H
#define RELEASABLE_SLURM_COMMANDS_H

#include "node.h"

/* Moves those to the front of `pids`, and returns how many they are. */
extern int slurm_commands_in_request(pid_t *pids, int count);

#endif
