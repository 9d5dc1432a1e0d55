/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes releasable_status.json in StateSaveLocation: what `releasable status`
 * cannot learn from the job records. The plugin never reads it.
 */
#ifndef RELEASABLE_STATUS_FILE_H
#define RELEASABLE_STATUS_FILE_H

#include "slurm/plugin_state.h"

extern void status_file_outdate(void);

/* For the worker. It returns before the file is written. */
extern void status_file_save_if_due(void);

#endif
