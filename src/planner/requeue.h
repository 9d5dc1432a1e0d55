/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts a job under PreemptMode=REQUEUE with reclaim_licenses. */
#ifndef RELEASABLE_PLANNER_REQUEUE_H
#define RELEASABLE_PLANNER_REQUEUE_H

#include "planner/attempt.h"

extern enum attempt requeue_try(struct job *job);

#endif
