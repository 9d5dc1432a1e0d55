/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What this step has to tell the controller; see common/step_report.h. */
#ifndef RELEASABLE_REPORT_H
#define RELEASABLE_REPORT_H

#include "node.h"

#include "common/step_report.h"
#include "common/program.h"

/* Starts an empty report, which is dropped after `lifetime` or NEVER. */
extern void report_begin(msec_t lifetime);

extern void report_add_flag(enum step_report_flag flag);
extern void report_add_failure(enum hook hook, const char *tres,
			       const struct program_result *result);

/* Adds the report to a list of process ids, unless that is empty. */
extern void report_append_to(pid_t **pids, int *count);

#endif
