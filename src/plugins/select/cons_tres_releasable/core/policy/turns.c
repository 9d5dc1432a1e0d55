/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/turns.h"

#define REPEATS 1
#define REPEATS_OF_AN_OWNER 3
#define LONGEST_PAUSE SECONDS(6 * 3600)

static bool _has_any_from_before(struct holder_list borrowers, msec_t moment)
{
	for (size_t i = 0; i < borrowers.count; i++)
		if (borrowers.items[i]->launched_at <= moment)
			return true;
	return false;
}

extern void turns_note_reclaim(struct ledger *ledger, struct holder *lender,
			       struct holder_list borrowers)
{
	struct turns *turns = &lender->turns;
	msec_t window = holder_first_pause(lender);

	if (!ledger->shares.table_count)
		return;
	/* A round can take any time, but leaves the lender little to run in. */
	if (turns->last_at && (lender->time_run < turns->time_run + window) &&
	    _has_any_from_before(borrowers, turns->first_at)) {
		turns->repeats++;
	} else {
		turns->repeats = 0;
		turns->first_at = ledger->now;
	}
	turns->last_at = ledger->now;
	turns->time_run = lender->time_run;
	if (turns->repeats >=
	    (lender->is_within_share ? REPEATS_OF_AN_OWNER : REPEATS))
		turns->paused_until =
			ledger->now + backoff(2 * window, turns->pauses++,
					      max64(2 * window, LONGEST_PAUSE));
}

extern void turns_note_suspension(struct holder *holder, enum cause why,
				  const struct holder *other)
{
	bool is_in_turn = (why == CAUSE_RECLAIMED) ||
			  ((why == CAUSE_CORES) && other &&
			   (other->launched_at <= holder->turns.last_at));

	if (!is_in_turn)
		turns_forget(holder);
}

extern void turns_forget(struct holder *lender)
{
	lender->turns = (struct turns){ 0 };
}

extern bool turns_spare(struct ledger *ledger, const struct holder *lender,
			const struct holder *borrower)
{
	return (borrower->launched_at <= lender->turns.last_at) &&
	       !ledger_is_due(ledger, lender->turns.paused_until);
}
