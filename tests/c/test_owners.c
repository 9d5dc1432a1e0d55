/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom an owner suspends, whom nobody does, and who may borrow. */
#include "check.h"
#include "common/text.h"
#include "core/handover/pass.h"
#include "core/policy/turns.h"
#include "small_ledger.h"

enum { LOW, NORMAL, URGENT };

static uint32_t last_id;

static struct account *_account(const char *name)
{
	bool is_new;

	return shares_account(&ledger.shares, name, &is_new);
}

/* A pool of 100. front and side are sub-accounts of crash. */
static void _set_up(const char *keys)
{
	static const char *const tops[] = { "crash", "nvh", "cfd", "guest" };
	struct text text = { 0 };

	text_add(&text, "LicenseName=abaqus Server=None %s", keys);
	ledger_set_up_with(text.chars, 100);
	free(text.chars);
	for (size_t i = 0; i < LENGTH(tops); i++)
		shares_describe(&ledger.shares, _account(tops[i]), NULL, true);
	shares_describe(&ledger.shares, _account("front"), _account("crash"),
			true);
	shares_describe(&ledger.shares, _account("side"), _account("crash"),
			true);
	last_id = 0;
}

static enum cause _ask_as(const char *account, uint32_t rank, int64_t count,
			  bool is_suspendable)
{
	struct taker taker = { .standing.rank = rank,
			       .time_limit = NEVER,
			       .slack = NEVER,
			       .is_suspendable = is_suspendable,
			       .account = _account(account) };

	pass_after(SECONDS(1));
	return ask_for_tokens(++last_id, taker, count);
}

static enum cause _ask(const char *account, uint32_t rank, int64_t count)
{
	return _ask_as(account, rank, count, true);
}

static struct holder *_run(const char *account, uint32_t rank, int64_t count)
{
	CHECK_NUMBER(_ask(account, rank, count), CAUSE_NONE);
	return ledger_find(&ledger, last_id);
}

static int64_t _lent_by(const char *account)
{
	int64_t count = 0;

	for (size_t i = 0; i < ledger.holder_count; i++)
		if (holder_is_lent(ledger.holders[i]) &&
		    (ledger.holders[i]->info.account == _account(account)))
			count += ledger.holders[i]->allocs[0].count;
	return count;
}

static void _run_tens(const char *account, uint32_t rank, int jobs)
{
	while (jobs--)
		_run(account, rank, 10);
}

static void _an_owner_takes_as_few_jobs_as_will_do_whatever_protects_them(void)
{
	struct holder *large;

	_set_up("Owners=crash:60,nvh:40 MinRunTime=3600 MaxSuspends=0");
	_run_tens("nvh", URGENT, 6);
	large = _run("nvh", URGENT, 40);
	CHECK(_ask("crash", LOW, 61));
	_run("crash", LOW, 60);
	CHECK((_lent_by("nvh") == 60) && (large->saved.why == CAUSE_OWNER));
}

static void _an_owner_spares_its_own_jobs(void)
{
	_set_up("Owners=crash:60,nvh:40");
	_run_tens("crash", LOW, 4);
	_run_tens("nvh", NORMAL, 6);
	_run("crash", URGENT, 20);
	CHECK((_lent_by("nvh") == 20) && !_lent_by("crash"));
}

static void _rank_takes_nothing_from_within_a_share(void)
{
	_set_up("Owners=crash:60,nvh:40");
	_run_tens("crash", LOW, 7);
	_run_tens("nvh", NORMAL, 3);
	CHECK_NUMBER(_ask("guest", URGENT, 20), CAUSE_OWNED);
	_run("nvh", URGENT, 40);
	CHECK((_lent_by("crash") == 10) && (_lent_by("nvh") == 30));
}

static void _the_furthest_over_goes_first(void)
{
	_set_up("Owners=crash:50%,nvh:20,cfd:30");
	_run_tens("nvh", NORMAL, 6);
	_run_tens("cfd", LOW, 4);
	_run("crash", LOW, 30);
	CHECK((_lent_by("nvh") == 30) && !_lent_by("cfd"));
}

static void _a_sub_account_owns_part_of_its_parents_share(void)
{
	_set_up("Owners=crash:60,front:20,nvh:40");
	_run_tens("side", URGENT, 6);
	_run_tens("nvh", LOW, 4);
	CHECK(_ask("front", LOW, 30));
	_run("front", LOW, 20);
	CHECK((_lent_by("side") == 20) && !_lent_by("nvh"));
}

static void _shares_shrink_in_proportion(void)
{
	struct tokens counts;

	_set_up("Owners=crash:60,front:20,nvh:40");
	counts = license_tokens(0);
	counts.free = counts.outside = 50;
	usage_set_counts(&ledger.pools, &counts);
	pass_after(0);
	CHECK_NUMBER(_account("crash")->owns[0]->size, 30);
	CHECK_NUMBER(_account("front")->owns[0]->size, 10);

	shares_describe(&ledger.shares, _account("nvh"), NULL, false);
	pass_after(0);
	CHECK_NUMBER(_account("nvh")->owns[0]->size, 0);
}

static void _a_job_that_cannot_be_preempted_borrows_from_no_owner(void)
{
	_set_up("Owners=crash:50,nvh:40");
	CHECK_NUMBER(_ask_as("nvh", URGENT, 51, false), CAUSE_OWNED);
	CHECK_NUMBER(_ask_as("nvh", URGENT, 45, false), CAUSE_NONE);
	CHECK_NUMBER(_ask_as("guest", URGENT, 6, false), CAUSE_OWNED);
	CHECK_NUMBER(_ask_as("guest", URGENT, 5, false), CAUSE_NONE);
	CHECK_NUMBER(_ask("guest", LOW, 50), CAUSE_NONE);
}

static void _a_victim_waits_for_an_owner(void)
{
	struct holder *victim, *urgent;

	_set_up("Owners=crash:60,nvh:40");
	victim = _run("nvh", NORMAL, 60);
	urgent = _run("nvh", URGENT, 50);
	confirm_stop(victim);
	_run("crash", LOW, 50);
	end_job(urgent);
	pass_after(SECONDS(5));
	CHECK(!_lent_by("crash") && holder_is_lent(victim));
}

static void _a_victim_within_its_share_takes_from_an_older_job(bool is_killable)
{
	struct holder *victim, *borrower;

	_set_up("Owners=crash:60,nvh:40");
	borrower = _run("nvh", URGENT, 50);
	borrower->info.is_killable = is_killable;
	borrower->info.is_suspendable = !is_killable;
	victim = _run("crash", LOW, 50);
	suspend_job(victim);
	_run("crash", URGENT, 10);
	victim->info.priority_is_zero = false;
	for (int passes = 0, preemptions = 0; passes < 3; passes++) {
		pass_run(&ledger);
		preemptions += take_effects(EFFECT_PREEMPT);
		CHECK_NUMBER(preemptions, is_killable);
	}
	CHECK_NUMBER(holder_is_lent(borrower), !is_killable);
}

static void _a_lender_that_keeps_coming_back_pauses(void)
{
	struct holder *lender, *borrower;
	struct holder_list chosen = { &borrower, 1 };

	_set_up("Owners=crash:60");
	lender = _run("nvh", NORMAL, 10);
	borrower = _run("nvh", LOW, 10);
	/* One that has got work done in between is in no circle. */
	for (int turn = 0; turn < 5; turn++) {
		turns_note_reclaim(&ledger, lender, chosen);
		lender->time_run += SECONDS(300);
		turns_note_suspension(lender, CAUSE_RECLAIMED, NULL);
	}
	for (int turn = 0; turn < 2; turn++) {
		CHECK(!turns_spare(&ledger, lender, borrower));
		pass_after(SECONDS(3600));
		turns_note_reclaim(&ledger, lender, chosen);
		turns_note_suspension(lender, CAUSE_RECLAIMED, NULL);
	}
	CHECK(turns_spare(&ledger, lender, borrower));
	CHECK(!turns_spare(&ledger, lender, _run("nvh", LOW, 10)));
	turns_note_suspension(lender, CAUSE_PREEMPTED, NULL);
	CHECK(!turns_spare(&ledger, lender, borrower));
}

int main(void)
{
	_an_owner_takes_as_few_jobs_as_will_do_whatever_protects_them();
	_an_owner_spares_its_own_jobs();
	_rank_takes_nothing_from_within_a_share();
	_the_furthest_over_goes_first();
	_a_sub_account_owns_part_of_its_parents_share();
	_shares_shrink_in_proportion();
	_a_job_that_cannot_be_preempted_borrows_from_no_owner();
	_a_victim_waits_for_an_owner();
	_a_victim_within_its_share_takes_from_an_older_job(false);
	_a_victim_within_its_share_takes_from_an_older_job(true);
	_a_lender_that_keeps_coming_back_pauses();
	ledger_free(&ledger);
	return failed_checks > 0;
}
