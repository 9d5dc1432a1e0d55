/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a controller does about our own bugs: it reports, and lends nothing. */
#include "check.h"
#include "core/handover/pass.h"
#include "core/handover/phase.h"
#include "core/policy/verdict.h"
#include "small_ledger.h"

static int _reports_of_a_pass(void)
{
	pass_run(&ledger);
	return take_effects(EFFECT_REPORT_INVARIANT);
}

static enum cause _refusal_to_take_from(struct holder *victim)
{
	struct tokens want = license_tokens(1);
	struct token_request request;
	struct verdict verdict;

	request_open(&request, &ledger, (struct taker){ 0 });
	request_outranks(&request, victim,
			 (struct rival){ .mode = PREEMPT_SUSPEND });
	verdict = request_judge(&request, &(struct token_list){ &want, 1 });
	request_close(&request);
	return verdict.refusal;
}

static void _a_broken_holder_bars_handovers_while_it_lasts(void)
{
	struct holder *good, *bad;

	ledger_set_up(10);
	good = start_job(1, 0, 5);
	bad = start_job(2, 0, 5);
	CHECK_NUMBER(_reports_of_a_pass(), 0);
	CHECK_NUMBER(_refusal_to_take_from(good), CAUSE_NONE);

	bad->hold_placed = true;
	CHECK_NUMBER(_reports_of_a_pass(), 1);
	CHECK_NUMBER(_reports_of_a_pass(), 0);
	CHECK_NUMBER(ledger.violations, 1);
	CHECK_NUMBER(_refusal_to_take_from(good), CAUSE_INVARIANT);

	bad->hold_placed = false;
	CHECK_NUMBER(_reports_of_a_pass(), 0);
	CHECK_NUMBER(_refusal_to_take_from(good), CAUSE_NONE);
}

static void _an_over_grant_is_reported_unless_the_pool_shrank(void)
{
	struct tokens counts;

	ledger_set_up(10);
	start_job(1, 0, 10);
	counts = license_tokens(0);
	counts.total = 4;
	counts.free = -6;
	usage_set_counts(&ledger.pools, &counts);
	CHECK_NUMBER(_reports_of_a_pass(), 0);

	ledger_set_up(10);
	start_job(1, 0, 10);
	start_job(2, 0, 1);
	CHECK_NUMBER(_reports_of_a_pass(), 1);
}

static void _no_tokens_are_lent_without_a_confirmed_stop(void)
{
	for (int from = 0; from < PHASE_COUNT; from++) {
		for (int state = 0; state < PROCESS_COUNT; state++) {
			bool was_lent = (from == PHASE_RELEASED) ||
					(from == PHASE_WAITING);
			struct holder *holder;

			ledger_set_up(10);
			holder = start_job(1, 0, 10);
			holder->saved.phase = from;
			holder->process.state = state;
			if (process_is_idle(&holder->process) ||
			    (was_lent && (state == PROCESS_UNKNOWN)))
				continue;
			CHECK(!phase_set(&ledger, holder, PHASE_RELEASED,
					 CAUSE_CORES));
			CHECK(!phase_set(&ledger, holder, PHASE_WAITING,
					 CAUSE_CORES));
			CHECK_NUMBER(holder->saved.phase, from);
			CHECK_NUMBER(take_effects(EFFECT_REPORT_INVARIANT), 1);
		}
	}
}

int main(void)
{
	_a_broken_holder_bars_handovers_while_it_lasts();
	_an_over_grant_is_reported_unless_the_pool_shrank();
	_no_tokens_are_lent_without_a_confirmed_stop();
	ledger_free(&ledger);
	return failed_checks > 0;
}
