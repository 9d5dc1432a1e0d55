/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads and writes `releasable_state` in StateSaveLocation. */
#ifndef RELEASABLE_STATE_FILE_H
#define RELEASABLE_STATE_FILE_H

#include "core/state/state_format.h"

struct state_file {
	char *text;
	struct saved_runs runs;
	const char *problem; /* there was one, and it is unusable */
	int line;
	bool is_private;
};

/* Only at a start, when Slurm reads its own. */
extern struct state_file state_file_read(void);
extern void state_file_free(struct state_file *file);

/* Logs the file's problem, and has the next save keep the file aside. */
extern void state_file_give_up(const struct state_file *file);

/* Returns at once. The ledger is written later, and again until that works. */
extern void state_file_replace(void);

/* The same, but it leaves the file alone if nothing is releasable. */
extern void state_file_save(void);

/* Waits a moment for a save that is under way. */
extern void state_file_flush(void);

#endif
