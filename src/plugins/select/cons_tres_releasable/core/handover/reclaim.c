/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/reclaim.h"

#include <stdlib.h>

#include "core/handover/enter.h"
#include "core/policy/claims.h"
#include "core/policy/headroom.h"
#include "core/policy/turns.h"
#include "core/verify/license_server.h"

/* In a busy pool, some tokens are always on their way. */
#define LONGEST_DELAY SECONDS(3)
/* For the license server to be asked, once the borrowers have let go. */
#define TIME_TO_RESUME SECONDS(5)

extern bool reclaim_is_due(struct ledger *ledger, struct holder *lender,
			   enum prospect prospect)
{
	ASSERT(prospect >= PROSPECT_RECLAIM_LATER);
	if (!lender->reclaims_at)
		lender->reclaims_at = ledger->now + LONGEST_DELAY;
	return (prospect == PROSPECT_RECLAIM) ||
	       ledger_is_due(ledger, lender->reclaims_at);
}

extern void reclaim_tokens(struct ledger *ledger, struct holder *lender)
{
	struct holder_list borrowers = borrowers_choose(ledger, lender);

	ASSERT(borrowers.count);
	turns_note_reclaim(ledger, lender, borrowers);
	for (size_t i = 0; i < borrowers.count; i++) {
		struct holder *borrower = borrowers.items[i];

		if (borrower->info.is_suspendable) {
			enter_draining(ledger, borrower, CAUSE_RECLAIMED,
				       lender->job_id);
		} else {
			borrower->info.is_preempted = true;
			ledger_push(ledger, borrower,
				    (struct effect){ .kind = EFFECT_PREEMPT,
						     .other = lender->job_id });
		}
	}
	lender->reclaims_at = 0;
	lender->has_reclaimed = ledger->shares.table_count;
	free(borrowers.items);
}

extern void reclaim_headroom(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->servers.view_count; i++) {
		struct server_view *view = &ledger->servers.views[i];
		struct holder_list chosen;

		if (!view->is_new)
			continue;
		chosen = headroom_choose(ledger, view);
		for (size_t j = 0; j < chosen.count; j++)
			enter_draining(ledger, chosen.items[j], CAUSE_HEADROOM,
				       0);
		free(chosen.items);
	}
}

static bool _lender_is_resuming(const struct ledger *ledger,
				const struct holder *holder)
{
	const struct holder *lender = ledger_find_other(ledger, holder);

	return lender && (lender->saved.phase == PHASE_REACQUIRING);
}

extern void reclaim_watch_lender(struct ledger *ledger, struct holder *holder)
{
	msec_t timeout = holder->settings.release_timeout + TIME_TO_RESUME;

	if (holder->saved.why != CAUSE_RECLAIMED)
		return;
	if (!claims_awaits_lender(ledger, holder)) {
		/* PreResume may yet send the lender back to waiting. */
		if (!_lender_is_resuming(ledger, holder))
			holder->defers_until = 0;
		return;
	}
	if (!holder->defers_until)
		holder->defers_until = ledger->now + timeout;
	if (!holder->release_failed &&
	    !ledger_is_due(ledger, holder->defers_until))
		return;
	if (!license_server_blame(ledger, holder))
		holder->saved.spared_until =
			ledger->now + holder_first_pause(holder);
	holder->defers_until = 0;
	turns_forget(ledger_find_other(ledger, holder));
	ledger_do(ledger, EFFECT_SAVE, holder);
	ledger_wake(ledger, ledger->now);
}
