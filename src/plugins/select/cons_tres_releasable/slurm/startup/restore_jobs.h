/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands core/ the jobs, records and state file to rebuild the ledger from. */
#ifndef RELEASABLE_RESTORE_JOBS_H
#define RELEASABLE_RESTORE_JOBS_H

/* Before Slurm's GRES counts are rebuilt, which takes the ledger. */
extern void restore_jobs_read(void);

/* After that. */
extern void restore_jobs_finish(void);

#endif
