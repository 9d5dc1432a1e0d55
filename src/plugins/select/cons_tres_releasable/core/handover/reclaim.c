/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/reclaim.h"

#include <stdlib.h>

#include "core/handover/enter.h"
#include "core/policy/claims.h"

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
	for (size_t i = 0; i < borrowers.count; i++)
		enter_draining(ledger, borrowers.items[i], CAUSE_RECLAIMED,
			       lender->job_id);
	lender->reclaims_at = 0;
	free(borrowers.items);
}

static bool _lender_is_resuming(const struct ledger *ledger,
				const struct holder *holder)
{
	const struct holder *lender = ledger_find(ledger, holder->saved.other);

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
	holder->saved.spared_until = ledger->now + holder_first_pause(holder);
	holder->defers_until = 0;
	ledger_do(ledger, EFFECT_SAVE, holder);
	ledger_wake(ledger, ledger->now);
}
