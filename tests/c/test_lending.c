/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whom a victim suspends, who may start on its tokens, and who is no victim. */
#include "check.h"
#include "core/handover/pass.h"
#include "core/policy/verdict.h"
#include "small_ledger.h"

#define HOUR SECONDS(3600)

enum { LOW, NORMAL, URGENT };

static void _pass(void)
{
	take_effects(EFFECT_EVENT);
	ledger_set_time(&ledger, ledger.now + SECONDS(1));
	pass_run(&ledger);
	CHECK_NUMBER(take_effects(EFFECT_REPORT_INVARIANT), 0);
}

static struct holder *_start(uint32_t job_id, uint32_t rank, int64_t count)
{
	_pass();
	return start_job(job_id, rank, count);
}

/* An operator's suspend keeps it from resuming until _let_go(). */
static struct holder *_victim(uint32_t job_id, uint32_t rank, int64_t count)
{
	struct holder *holder = _start(job_id, rank, count);

	_pass();
	suspend_job(holder);
	return holder;
}

static void _let_go(struct holder *victim)
{
	victim->info.priority_is_zero = false;
	_pass();
}

static bool _is_reclaimed(const struct holder *holder)
{
	return holder_is_lent(holder) && (holder->saved.why == CAUSE_RECLAIMED);
}

static struct taker _taker(uint32_t rank, msec_t time_limit,
			   bool is_suspendable)
{
	return (struct taker){ .standing.rank = rank,
			       .time_limit = time_limit,
			       .slack = NEVER,
			       .is_suspendable = is_suspendable };
}

static enum cause _refusal(struct taker taker, int64_t count)
{
	struct tokens want = license_tokens(count);
	struct token_request request;
	struct verdict verdict;

	request_open(&request, &ledger, taker);
	for (size_t i = 0; i < ledger.holder_count; i++)
		if (ledger.holders[i]->info.standing.rank < taker.standing.rank)
			request_outranks(
				&request, ledger.holders[i],
				(struct rival){ .mode = PREEMPT_SUSPEND });
	verdict = request_judge(&request, &(struct token_list){ &want, 1 });
	request_close(&request);
	return verdict.refusal;
}

static void _one_large_borrower_goes_before_two_small_ones(void)
{
	struct holder *victim, *small, *other, *large;

	ledger_set_up(10);
	victim = _victim(1, NORMAL, 5);
	small = _start(2, NORMAL, 2);
	other = _start(3, NORMAL, 2);
	large = _start(4, NORMAL, 5);
	_let_go(victim);
	CHECK(_is_reclaimed(large) && !_is_reclaimed(small) &&
	      !_is_reclaimed(other));
}

static void _no_protection_holds_against_a_lender(void)
{
	struct holder *victim, *borrower;

	ledger_set_up(10);
	victim = _victim(1, NORMAL, 10);
	borrower = _start(2, NORMAL, 1);
	borrower->settings.min_run_time = HOUR;
	borrower->settings.max_suspends = borrower->settings.max_suspend_time =
		0;
	borrower->info.is_exempt = true;
	_let_go(victim);
	CHECK(_is_reclaimed(borrower));
}

static void _a_lenders_next_run_is_a_borrower_like_any_other(void)
{
	struct holder *lender, *borrower;

	ledger_set_up(10);
	lender = _victim(1, NORMAL, 10);
	borrower = _start(2, NORMAL, 5);
	_let_go(lender);
	CHECK(_is_reclaimed(borrower));
	confirm_stop(borrower);
	CHECK(holder_is_reclaimed_by(borrower, lender));
	end_job(lender);
	borrower->info.priority_is_zero = true;
	_pass();
	lender = _start(1, NORMAL, 10);
	_let_go(borrower);
	CHECK(_is_reclaimed(lender));
}

static void _nobody_is_suspended_in_vain(void)
{
	struct holder *victim, *borrower, *bystander;

	ledger_set_up(10);
	victim = _victim(1, NORMAL, 10);
	borrower = _start(2, LOW, 9);
	_start(3, URGENT, 1);
	_let_go(victim);
	CHECK(!_is_reclaimed(borrower));

	ledger_set_up(10);
	victim = _victim(1, NORMAL, 10);
	borrower = _start(2, LOW, 9);
	victim->info.cores = CORES_TAKEN;
	_let_go(victim);
	CHECK(!_is_reclaimed(borrower));

	ledger_set_up(10);
	bystander = _start(1, LOW, 5);
	victim = _victim(2, NORMAL, 5);
	_start(3, URGENT, 5);
	_let_go(victim);
	CHECK(!_is_reclaimed(bystander));
}

static void _an_older_equal_passes_its_borrowers_on(void)
{
	struct holder *younger, *older, *borrower;

	ledger_set_up(10);
	older = _start(1, NORMAL, 5);
	younger = _start(2, NORMAL, 5);
	_pass();
	suspend_job(older);
	borrower = _start(3, NORMAL, 5);
	_pass();
	suspend_job(younger);
	_let_go(older);
	CHECK(older->charged && !_is_reclaimed(borrower));
	_let_go(younger);
	CHECK(older->charged && _is_reclaimed(borrower));
}

static void _an_equal_that_waited_longer_keeps_its_turn(void)
{
	struct holder *older, *younger;

	ledger_set_up(10);
	older = _start(1, NORMAL, 5);
	younger = _victim(2, NORMAL, 5);
	_pass();
	suspend_job(older);
	_start(3, URGENT, 5);
	_let_go(younger);
	_let_go(older);
	CHECK(younger->charged && !older->charged);
}

static void _set_limit(struct holder *holder, int64_t room)
{
	struct tokens limit = license_tokens(holder->allocs[0].count);

	limit.pool.node = ANY_NODE - 1;
	limit.total = 6;
	limit.free = room;
	ledger_set_limits(&ledger, holder, &(struct token_list){ &limit, 1 });
}

static void _a_colleague_on_its_room_under_a_limit_is_a_borrower(void)
{
	struct holder *victim, *stranger, *colleague;

	ledger_set_up(20);
	victim = _victim(1, NORMAL, 6);
	stranger = _start(2, LOW, 2);
	colleague = _start(3, NORMAL, 2);
	colleague->info.is_suspendable = false;
	_set_limit(victim, 4);
	_set_limit(colleague, 4);
	_let_go(victim);
	CHECK_NUMBER(victim->saved.cause, CAUSE_LIMIT);
	colleague->info.is_suspendable = true;
	_pass();
	CHECK(_is_reclaimed(colleague) && !_is_reclaimed(stranger));
}

static void _a_job_that_cannot_be_suspended_must_leave_room(void)
{
	struct holder *victim;

	ledger_set_up(10);
	victim = _victim(1, NORMAL, 7);
	_start(2, URGENT, 4);
	_let_go(victim);
	CHECK_NUMBER(_refusal(_taker(NORMAL, NEVER, true), 6), CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(NORMAL, NEVER, false), 3), CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(NORMAL, NEVER, false), 4), CAUSE_CLAIMED);

	/* Nor may it get round that by preempting a borrower. */
	_start(3, LOW, 6);
	_pass();
	CHECK_NUMBER(_refusal(_taker(NORMAL, NEVER, false), 3), CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(NORMAL, NEVER, false), 4), CAUSE_CLAIMED);
}

static void _a_reservation_bounds_every_wait(void)
{
	struct holder *victim, *preemptor;
	struct taker bound = _taker(NORMAL, HOUR, true);

	ledger_set_up(10);
	victim = _start(1, NORMAL, 10);
	victim->info.slack = victim->info.time_left = 3 * HOUR;
	CHECK_NUMBER(_refusal(_taker(URGENT, 2 * HOUR, false), 1), CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(URGENT, 3 * HOUR, false), 1),
		     CAUSE_RESERVATION);
	CHECK_NUMBER(_refusal(_taker(URGENT, NEVER, false), 1),
		     CAUSE_RESERVATION);

	suspend_job(victim);
	preemptor = _start(2, URGENT, 9);
	preemptor->info.time_left = 2 * HOUR;
	_let_go(victim);
	/* The victim would wait for this job, and then for its preemptor. */
	CHECK_NUMBER(_refusal(_taker(URGENT + 1, HOUR / 2, false), 10),
		     CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(URGENT + 1, 2 * HOUR, false), 10),
		     CAUSE_RESERVATION);

	bound.slack = 4 * HOUR;
	CHECK_NUMBER(_refusal(bound, 1), CAUSE_NONE);
	bound.slack = 2 * HOUR;
	CHECK_NUMBER(_refusal(bound, 1), CAUSE_CLAIMED);
}

static void _max_suspend_time_closes_a_victims_tokens(void)
{
	struct holder *victim;

	ledger_set_up(12);
	victim = _victim(1, NORMAL, 10);
	victim->settings.max_suspend_time = HOUR;
	_start(2, URGENT, 4);
	_let_go(victim);
	CHECK_NUMBER(_refusal(_taker(URGENT, NEVER, false), 8), CAUSE_NONE);
	ledger_set_time(&ledger, ledger.now + HOUR);
	CHECK_NUMBER(_refusal(_taker(URGENT, NEVER, false), 2), CAUSE_NONE);
	CHECK_NUMBER(_refusal(_taker(URGENT, NEVER, false), 3), CAUSE_CLAIMED);
	CHECK_NUMBER(_refusal(_taker(LOW, NEVER, true), 3), CAUSE_CLAIMED);
}

int main(void)
{
	_one_large_borrower_goes_before_two_small_ones();
	_no_protection_holds_against_a_lender();
	_a_lenders_next_run_is_a_borrower_like_any_other();
	_nobody_is_suspended_in_vain();
	_an_older_equal_passes_its_borrowers_on();
	_an_equal_that_waited_longer_keeps_its_turn();
	_a_colleague_on_its_room_under_a_limit_is_a_borrower();
	_a_job_that_cannot_be_suspended_must_leave_room();
	_a_reservation_bounds_every_wait();
	_max_suspend_time_closes_a_victims_tokens();
	ledger_free(&ledger);
	return failed_checks > 0;
}
