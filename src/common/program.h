/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a site's program with no shell, for a bounded time and with bounded
 * output. */
#ifndef RELEASABLE_PROGRAM_H
#define RELEASABLE_PROGRAM_H

#include "common/spawn.h"
#include "common/text.h"

#define PROGRAM_KEPT_OUTPUT 4096
#define PROGRAM_MAX_OUTPUT (1024 * 1024)

struct program_result {
	bool exited;
	int status;
	msec_t duration;
	char problem[256]; /* why it did not exit */
	char out[PROGRAM_KEPT_OUTPUT + 1];
	char err[PROGRAM_KEPT_OUTPUT + 1];
};

/* Blocks. At a limit, kills the program's whole process group. */
extern void program_run(const struct program *program,
			struct program_result *result);

/* The same, for an answer of up to `limit` bytes, all of which goes to `out`.
 */
extern void program_read(const struct program *program,
			 struct program_result *result, struct text *out,
			 size_t limit);

#endif
