/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads the cluster, as harness/slurm_releasable/plan/setup.py writes it. */
#ifndef RELEASABLE_PLANNER_SETUP_H
#define RELEASABLE_PLANNER_SETUP_H

#include <stdio.h>

/* Exits with a message if the text is not understood. */
extern void setup_read(FILE *file);

#endif
