/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gets an event to the log file and to EventProgram, without waiting for
 * either. */
#ifndef RELEASABLE_EVENT_LOG_H
#define RELEASABLE_EVENT_LOG_H

#include "slurm/plugin_state.h"

struct event_line {
	const char *event;
	const job_record_t *job; /* may be NULL */
	uint32_t job_id;
	const char *resource;
	int64_t count; /* negative: none */
	const char *cause;
	uint32_t other;
	const char *more; /* further JSON members, each after a comma */
	bool with_user; /* looked up later, since that can block */
};

extern void event_log_write(const struct event_line *line);

/* Waits a moment for the lines that are not yet in the file. */
extern void event_log_flush(void);

#endif
