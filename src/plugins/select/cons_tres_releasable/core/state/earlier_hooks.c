/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/earlier_hooks.h"

extern void earlier_hooks_restore(struct holder *holder,
				  const struct config *config)
{
	enum phase phase = holder->saved.phase;

	if (holder_is_unlaunched(holder) ||
	    !(holder_is_lent(holder) || (phase == PHASE_REACQUIRING) ||
	      (holder->saved.flags & FLAG_CLEANUP)))
		return;
	holder->suspended_with = config;
	holder_merge_settings(holder);
}

extern void earlier_hooks_drop(struct ledger *ledger, struct holder *holder)
{
	if (!holder->suspended_with)
		return;
	holder->suspended_with = NULL;
	holder->postponed_since = 0;
	holder_merge_settings(holder);
	ledger_do(ledger, EFFECT_SAVE_STATE_FILE, NULL);
}

extern void earlier_hooks_failed(struct ledger *ledger, struct holder *holder,
				 bool has_exited)
{
	if (!holder->suspended_with ||
	    (holder->hook_run.hook != HOOK_PRE_RESUME))
		return;
	if (!holder->postponed_since)
		holder->postponed_since = ledger->now;
	if (!has_exited ||
	    (ledger->now >=
	     holder->postponed_since + holder->settings.release_timeout))
		earlier_hooks_drop(ledger, holder);
}
