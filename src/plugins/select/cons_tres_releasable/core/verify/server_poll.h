/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a license server is asked: every PollInterval, and sooner while a job
 * waits. */
#ifndef RELEASABLE_SERVER_POLL_H
#define RELEASABLE_SERVER_POLL_H

#include "core/state/ledger.h"

/* Has the holder's servers asked until they show what it waits for. */
extern void server_poll_watch(struct ledger *ledger, struct holder *holder,
			      bool someone_waits);

/* Starts the queries that are due. Call it last in a pass. */
extern void server_poll_advance(struct ledger *ledger);

/* Whether each has just answered, or fails. If not, it will be asked. */
extern bool server_poll_is_fresh(struct ledger *ledger,
				 const struct holder *holder);

#endif
