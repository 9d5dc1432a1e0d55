/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The nodes on which a job may still run, though Slurm has taken it off them:
 * a DOWN node, or one whose slurmd may have missed the kill.
 *
 * While a job has such a node it is neither STOPPED nor GONE. A node leaves the
 * list when it shows no process of the job, reboots, is deleted or is
 * forgotten, or when DownNodeDelay is over.
 */
#ifndef RELEASABLE_UNCONFIRMED_H
#define RELEASABLE_UNCONFIRMED_H

#include "core/state/ledger.h"

/* Slurm is taking the job off a node, or has. Add the job's steps first. */
extern void unconfirmed_consider(struct ledger *ledger, struct holder *holder,
				 const char *name, struct node_status status);

/* A step of the job, before Slurm forgets it. */
extern void unconfirmed_add_step(struct ledger *ledger, struct holder *holder,
				 struct step_ref step);

/* A node that the state file or a record names. */
extern void unconfirmed_restore(struct ledger *ledger, struct holder *holder,
				const char *name, struct node_status status,
				msec_t silent_at);

extern void unconfirmed_set_status(struct holder *holder, size_t node,
				   struct node_status status);
extern void unconfirmed_answered(struct ledger *ledger, struct holder *holder,
				 uint32_t request_id, unsigned seen);

/* The job turns out never to have been launched. */
extern void unconfirmed_drop_all(struct ledger *ledger, struct holder *holder);

/* Asks the nodes that are due, and drops those that are confirmed. */
extern void unconfirmed_advance(struct ledger *ledger, struct holder *holder);

#endif
