/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a node is asked and told while it has yet to launch a job. */
#include "check.h"
#include "core/handover/answers.h"
#include "core/handover/pass.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "small_ledger.h"

static const struct taker urgent = { .standing.rank = 1, .time_limit = NEVER };

static void _set_prolog(struct holder *holder, bool may_run)
{
	struct holder_info info = holder->info;

	info.is_batch = true;
	info.may_be_in_prolog = may_run;
	answers_from_slurm(&ledger, holder, &info);
}

static int _effects_after(msec_t pause, enum effect_kind kind)
{
	take_effects(kind);
	ledger_set_time(&ledger, ledger.now + pause);
	pass_run(&ledger);
	return take_effects(kind);
}

static void _a_job_is_no_victim_until_its_prolog_ends(void)
{
	struct holder *holder;

	ledger_set_up(10);
	holder = start_job(1, 0, 10);
	_set_prolog(holder, true);
	CHECK(ask_for_tokens(2, urgent, 10) != CAUSE_NONE);
	CHECK_NUMBER(holder->saved.phase, PHASE_RUNNING);
	_set_prolog(holder, false);
	CHECK_NUMBER(_effects_after(0, EFFECT_SCHEDULE), 1);
	CHECK_NUMBER(ask_for_tokens(2, urgent, 10), CAUSE_NONE);
}

static void _its_node_is_not_asked_until_a_second_later(void)
{
	struct holder *holder;

	ledger_set_up(10);
	holder = start_job(1, 0, 10);
	_set_prolog(holder, true);
	suspend_requested(&ledger, holder, true);
	CHECK_NUMBER(_effects_after(SECONDS(5), EFFECT_ASK_STEPS), 0);
	_set_prolog(holder, false);
	CHECK_NUMBER(_effects_after(999, EFFECT_ASK_STEPS), 0);
	CHECK_NUMBER(_effects_after(1, EFFECT_ASK_STEPS), 1);
}

static void _a_stop_that_slurmd_sits_on_is_seldom_repeated(void)
{
	struct holder *holder;
	int repeats = 0;

	ledger_set_up(10);
	holder = start_job(1, 0, 10);
	suspend_requested(&ledger, holder, true);
	for (int i = 0; i < 100; i++) {
		if (!_effects_after(100, EFFECT_ASK_STEPS))
			continue;
		answers_from_steps(&ledger, 1,
				   holder->process.inquiry.request_id,
				   SEEN_RUNNING);
		repeats += take_effects(EFFECT_TELL_NODES);
	}
	CHECK_NUMBER(repeats, 3);
}

static void _a_resume_from_before_the_launch_may_follow_a_stop(void)
{
	struct holder *victim, *held;

	ledger_set_up(10);
	victim = start_job(1, 0, 10);
	CHECK_NUMBER(ask_for_tokens(2, urgent, 10), CAUSE_NONE);
	held = ledger_find(&ledger, 2);
	suspend_requested(&ledger, held, true);
	held->info.priority_is_zero = false;
	confirm_stop(victim);
	pass_after(SECONDS(1));
	CHECK_NUMBER(resume_requested(&ledger, held, false), RESUME_NOW);
	pass_after(0);
	CHECK(!holder_is_unlaunched(held));

	suspend_job(held);
	CHECK_NUMBER(held->saved.phase, PHASE_DRAINING);
	for (int i = 0; i < 12; i++)
		if (_effects_after(SECONDS(1), EFFECT_ASK_STEPS))
			answers_from_steps(&ledger, 2,
					   held->process.inquiry.request_id,
					   SEEN_STOPPED);
	pass_after(0);
	CHECK_NUMBER(held->saved.phase, PHASE_RELEASED);
}

int main(void)
{
	_a_job_is_no_victim_until_its_prolog_ends();
	_its_node_is_not_asked_until_a_second_later();
	_a_stop_that_slurmd_sits_on_is_seldom_repeated();
	_a_resume_from_before_the_launch_may_follow_a_stop();
	ledger_free(&ledger);
	return failed_checks > 0;
}
