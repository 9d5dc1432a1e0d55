/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tokens that are kept free at the server for people outside Slurm. No job
 * starts on them, and the jobs of HeadroomFrom are suspended to restore them.
 */
#ifndef RELEASABLE_HEADROOM_H
#define RELEASABLE_HEADROOM_H

#include "core/state/ledger.h"

/* After an answer: sets the view's `reserve`, and returns whom to suspend.
 * free() `items`. */
extern struct holder_list headroom_choose(struct ledger *ledger,
					  struct server_view *view);

/*
 * Whether a victim that gave its tokens for that has yet to see two polls with
 * room. Desktops come and go, and it must not do so with them.
 */
extern bool headroom_holds_back(struct ledger *ledger, struct holder *victim,
				bool has_room);

#endif
