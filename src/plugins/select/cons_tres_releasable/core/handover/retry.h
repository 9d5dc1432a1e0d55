/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job that was suspended before its launch, by a rollback or by Slurm. It has
 * its nodes, and asks for its tokens as a pending job does.
 */
#ifndef RELEASABLE_RETRY_H
#define RELEASABLE_RETRY_H

#include "core/state/ledger.h"

/* Charges it and names its victims, or returns why it must go on waiting. */
extern enum cause retry_take_tokens(struct ledger *ledger,
				    struct holder *holder);

#endif
