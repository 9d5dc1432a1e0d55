/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps a holder's record, and the pools' sums, in step with the holder. */
#ifndef RELEASABLE_JOB_RECORD_H
#define RELEASABLE_JOB_RECORD_H

#include "core/state/ledger.h"

/* Call after anything that may have changed its process state or status. */
extern void job_record_update(struct ledger *ledger, struct holder *holder);

extern void job_record_of(struct ledger *ledger, const struct holder *holder,
			  struct record *record);

/* Names the silent nodes whose jobs may have the record's resources. */
extern void job_record_add_silent_nodes(struct ledger *ledger,
					struct record *record);

/* Saves what a change to any holder's unconfirmed nodes has outdated. */
extern void job_record_save_nodes(struct ledger *ledger);

#endif
