/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What CountProgram's answers say of a job's tokens at the license server. */
#ifndef RELEASABLE_COUNT_PROGRAM_H
#define RELEASABLE_COUNT_PROGRAM_H

#include "core/verify/hook_run.h"

/* Runs CountProgram, and passes only if the server has all the job's tokens. */
extern enum run_status count_program_admits(struct ledger *ledger,
					    struct holder *holder);

/* For a job that must wait, while others may take what it has counted. */
extern void count_program_drop_count(struct holder *holder);

/* Looks for proof that a stopped job's solver gave its tokens back. */
extern void count_program_observe(struct ledger *ledger, struct holder *victim);

/* A CountProgram that ran for `holder` has succeeded. */
extern void count_program_counted(struct ledger *ledger, struct holder *holder,
				  const struct hook_result *result);

#endif
