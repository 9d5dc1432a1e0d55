/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads and writes `releasable_state` in StateSaveLocation. */
#ifndef RELEASABLE_STATE_FILE_H
#define RELEASABLE_STATE_FILE_H

#include "core/state/state_format.h"

struct state_file {
	char *text;
	struct saved_runs runs;
	bool is_lost; /* there was one, and it is unusable */
};

/* Only at a start, when Slurm reads its own. Logs what is wrong. */
extern struct state_file state_file_read(void);
extern void state_file_free(struct state_file *file);

/* Returns at once. The ledger is written later, and again until that works. */
extern void state_file_save(void);

/* Waits a moment for a save that is under way. */
extern void state_file_flush(void);

#endif
