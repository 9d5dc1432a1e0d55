/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Starts a job under SUSPEND,GANG. core/ judges its releasable tokens. */
#ifndef RELEASABLE_PLANNER_JOB_TEST_H
#define RELEASABLE_PLANNER_JOB_TEST_H

#include "planner/attempt.h"

extern enum attempt job_test_try(struct job *job);

#endif
