/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What CountProgram's answers say of a job's tokens at the license server. */
#ifndef RELEASABLE_LICENSE_SERVER_H
#define RELEASABLE_LICENSE_SERVER_H

#include "core/verify/hook_run.h"

/* Runs CountProgram, and passes only if the server has all the job's tokens. */
extern enum run_status license_server_admits(struct ledger *ledger,
					     struct holder *holder);

/* For a job that must wait, while others may take what it has counted. */
extern void license_server_drop_count(struct holder *holder);

/* Looks for proof that a stopped job's solver gave its tokens back. */
extern void license_server_observe(struct ledger *ledger,
				   struct holder *victim);

/* A CountProgram that ran for `holder` has succeeded. */
extern void license_server_counted(struct ledger *ledger, struct holder *holder,
				   const struct hook_result *result);

#endif
