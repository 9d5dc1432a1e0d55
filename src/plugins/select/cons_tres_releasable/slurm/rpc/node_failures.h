/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gets the hooks that a node reports as failed into the log and the events. */
#ifndef RELEASABLE_NODE_FAILURES_H
#define RELEASABLE_NODE_FAILURES_H

#include "common/step_report.h"

/*
 * For any thread, with no lock. A node repeats its report to each question, and
 * each failure is logged once.
 */
extern void node_failures_log(uint32_t job_id, const char *node,
			      const struct step_report *report);

#endif
