/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose memory is lent, what a launch waits for, and who has it back first. */
#include "check.h"
#include "common/text.h"
#include "core/handover/answers.h"
#include "core/handover/launch.h"
#include "core/handover/swapping.h"
#include "core/policy/memory_room.h"
#include "small_ledger.h"

enum { LOW, NORMAL, URGENT };

/* One node. Slurm's count has every job in full. */
static struct node_memory node;
static uint32_t last_id;

static struct node_memory _memory_of(int32_t index)
{
	(void) index;
	return node;
}

static void _set_up(const char *keys)
{
	struct text text = { 0 };

	text_add(&text, "LicenseName=abaqus Server=None %s", keys);
	ledger_set_up_with(text.chars, 100);
	free(text.chars);
	ledger.site.can_swap = true;
	ledger.site.memory_of = _memory_of;
	node = (struct node_memory){ .size = 1000, .free = 1000 };
	last_id = 0;
}

static bool _never(const struct holder *holder, void *context)
{
	(void) holder;
	(void) context;
	return false;
}

static void _allocate(uint32_t rank, struct memory_alloc alloc)
{
	struct holder *holder = add_job(++last_id, rank, 1);

	APPEND(holder->memory.items, holder->memory.count, alloc);
	node.free -= alloc.mb;
	holder->info.is_batch = true;
	launch_allocated(&ledger, holder, &(struct saved_state){ 0 });
}

/* For one token, of which there are plenty. */
static enum cause _ask(uint32_t rank, int64_t mb)
{
	struct taker taker = { .standing.rank = rank,
			       .time_limit = NEVER,
			       .slack = NEVER,
			       .takes_memory = true,
			       .is_suspendable = true };
	struct memory_alloc alloc = { .mb = mb };
	struct tokens want = license_tokens(1);
	struct token_list wants = { &want, 1 };
	struct token_request request;
	struct verdict verdict;

	pass_after(SECONDS(1));
	request_open(&request, &ledger, taker);
	request_set_wants(&request, &wants);
	request_set_memory(&request, &(struct memory_list){ &alloc, 1 });
	request_add_outranked(&request);
	verdict = request_judge(&request, &wants);
	if (!verdict.refusal && verdict.needs_victims) {
		CHECK(request_choose(&request, &wants, _never, NULL));
		launch_preempt(&request, last_id + 1);
	}
	request_close(&request);
	if (!verdict.refusal)
		_allocate(rank, alloc);
	return verdict.refusal;
}

static struct holder *_run(uint32_t rank, int64_t mb)
{
	CHECK_NUMBER(_ask(rank, mb), CAUSE_NONE);
	return ledger_find(&ledger, last_id);
}

static void _report_steps(struct holder *holder, struct memory_list steps)
{
	uint32_t request_id;

	pass_after(SECONDS(10));
	CHECK((request_id = holder->process.inquiry.request_id));
	answers_with_memory(&ledger, holder->job_id, request_id, SEEN_STOPPED,
			    &steps);
	answers_from_steps(&ledger, holder->job_id, request_id, SEEN_STOPPED);
	pass_after(0);
}

/* Of the job's other steps, one is done and two have no process. */
static void _report(struct holder *holder, enum swap swap, int64_t resident)
{
	struct memory_alloc steps[] = { { .resident = STEP_IS_EMPTY },
					{ 0, 0, swap, resident },
					{ .resident = STEP_IS_EMPTY },
					{ 0, 0, SWAP_DONE, resident } };

	_report_steps(holder, (struct memory_list){ steps, LENGTH(steps) });
}

static void _swap_out(struct holder *holder, int64_t resident)
{
	confirm_stop(holder);
	_report(holder, SWAP_DONE, resident);
}

static void _end(struct holder *holder)
{
	node.free += holder->memory.items[0].mb;
	end_job(holder);
	pass_after(SECONDS(2));
}

static void _only_what_has_left_is_lent(void)
{
	struct memory_alloc empty = { .resident = STEP_IS_EMPTY };
	struct holder *low, *urgent;

	_set_up("LendMemory=yes");
	low = _run(LOW, 800);
	urgent = _run(URGENT, 800);
	confirm_stop(low);
	_report_steps(low, (struct memory_list){ &empty, 1 });
	CHECK_NUMBER(urgent->saved.phase, PHASE_HOLDING);
	_report(low, SWAP_UNDER_WAY, 100);
	CHECK((urgent->saved.phase == PHASE_HOLDING) &&
	      (urgent->saved.cause == CAUSE_MEMORY));
	node.completing = 300;
	_report(low, SWAP_DONE, 3);
	CHECK_NUMBER(urgent->saved.phase, PHASE_HOLDING);
	node.completing = 0;
	pass_after(1);
	CHECK((urgent->saved.phase == PHASE_RUNNING) &&
	      (low->saved.swapped == 797));

	/* Its token is free, and so is the rest of its memory. */
	CHECK_NUMBER(low->saved.phase, PHASE_RELEASED);
	CHECK_NUMBER(_ask(LOW, 100), CAUSE_MEMORY);
	_end(urgent);
	CHECK_NUMBER(low->saved.phase, PHASE_REACQUIRING);
}

static void _as_few_jobs_as_will_do_lend_it(void)
{
	struct holder *low, *normal;

	_set_up("LendMemory=yes");
	low = _run(LOW, 300);
	normal = _run(NORMAL, 300);
	CHECK_NUMBER(_run(URGENT, 200)->saved.phase, PHASE_RUNNING);
	CHECK(!holder_is_lent(low));
	_run(URGENT, 300);
	CHECK((low->saved.flags & FLAG_SWAP) && !holder_is_lent(normal));
	confirm_stop(low);
	_run(URGENT, 150);
	CHECK(!holder_is_lent(normal));
}

static void _some_jobs_never_lend_it(void)
{
	static const char *const keys[] = { "", "LendMemory=yes MaxSuspends=0",
					    "LendMemory=yes MinRunTime=60" };

	for (size_t i = 0; i < LENGTH(keys); i++) {
		_set_up(keys[i]);
		_run(LOW, 800);
		CHECK_NUMBER(_ask(URGENT, 800), CAUSE_MEMORY);
	}
	_set_up("LendMemory=yes");
	_run(NORMAL, 800);
	CHECK_NUMBER(_ask(NORMAL, 800), CAUSE_MEMORY);
	ledger.site.can_swap = false;
	CHECK_NUMBER(_ask(URGENT, 800), CAUSE_MEMORY);
}

static void _a_whole_node_needs_room_for_what_never_leaves(void)
{
	struct holder *low, *urgent;

	_set_up("LendMemory=yes");
	low = _run(LOW, 1000);
	CHECK_NUMBER(_ask(URGENT, 1000), CAUSE_MEMORY);
	node.spare = 500;
	urgent = _run(URGENT, 1000);
	_swap_out(low, 5);
	CHECK_NUMBER(urgent->saved.phase, PHASE_RUNNING);
}

static void _nobody_is_suspended_in_vain_twice(void)
{
	static const struct {
		enum swap report, blame;
	} failures[] = { { SWAP_NO_SWAP, SWAP_NO_SWAP },
			 { SWAP_DONE, SWAP_PINNED },
			 { SWAP_UNDER_WAY, SWAP_TIMED_OUT } };

	for (size_t i = 0; i < LENGTH(failures); i++) {
		struct holder *low, *urgent;

		_set_up("LendMemory=yes ReleaseTimeout=25");
		node.spare = 500;
		low = _run(LOW, 800);
		urgent = _run(URGENT, 800);
		confirm_stop(low);
		for (int polls = 0; (polls < 5) && !urgent->is_rolled_back;
		     polls++)
			_report(low, failures[i].report, 400);
		CHECK(urgent->is_rolled_back &&
		      (urgent->saved.cause == CAUSE_MEMORY));
		CHECK_NUMBER(low->saved.swap, failures[i].blame);
		_end(urgent);
		CHECK_NUMBER(low->saved.phase, PHASE_REACQUIRING);
		CHECK_NUMBER(_ask(URGENT, 800), CAUSE_MEMORY);
	}
}

static void _a_large_job_takes_as_long_as_it_needs(void)
{
	struct holder *low, *urgent;

	_set_up("LendMemory=yes ReleaseTimeout=25");
	low = _run(LOW, 800);
	urgent = _run(URGENT, 800);
	confirm_stop(low);
	for (int64_t resident = 800; resident; resident -= 50)
		_report(low, SWAP_UNDER_WAY, resident);
	CHECK(!urgent->is_rolled_back);
	_report(low, SWAP_DONE, 1);
	CHECK_NUMBER(urgent->saved.phase, PHASE_RUNNING);
}

static void _a_victim_does_not_resume_on_a_higher_ranks_memory(void)
{
	struct holder *low, *normal, *urgent;

	_set_up("LendMemory=yes");
	low = _run(LOW, 400);
	normal = _run(NORMAL, 800);
	_swap_out(low, 1);
	urgent = _run(URGENT, 500);
	_swap_out(normal, 1);
	CHECK((urgent->saved.phase == PHASE_RUNNING) && holder_is_lent(low));
	_end(urgent);
	CHECK((normal->saved.phase == PHASE_REACQUIRING) &&
	      holder_is_lent(low));
	_end(normal);
	CHECK_NUMBER(low->saved.phase, PHASE_REACQUIRING);
}

static void _a_launch_does_not_count_on_an_equals_memory(void)
{
	struct holder *equal, *pinned, *later;

	_set_up("LendMemory=yes");
	equal = _run(NORMAL, 450);
	pinned = _run(LOW, 450);
	suspend_job(equal);
	swapping_begin(&ledger, equal);
	_report(equal, SWAP_DONE, 1);
	later = _run(NORMAL, 450);
	_swap_out(pinned, 225);
	CHECK(holder_is_unlaunched(later) && later->is_rolled_back);
}

static void _a_launch_that_a_crash_has_lost_keeps_its_memory(void)
{
	struct holder *low, *urgent;

	_set_up("LendMemory=yes");
	low = _run(LOW, 800);
	urgent = _run(URGENT, 800);
	confirm_stop(low);
	swapping_end(low);
	urgent->process.state = PROCESS_UNKNOWN;
	launch_adopt(&ledger, urgent);
	CHECK(memory_is_taken(&ledger, low));
}

static void _memory_that_has_stayed_waits_for_no_suspended_job(void)
{
	struct holder *low, *urgent;

	_set_up("LendMemory=yes");
	low = _run(LOW, 800);
	urgent = _run(URGENT, 800);
	_swap_out(low, 1);
	pass_after(SECONDS(2));
	suspend_job(urgent);
	CHECK(holder_is_lent(low));
	_report(low, SWAP_NO_SWAP, 800);
	CHECK_NUMBER(low->saved.phase, PHASE_REACQUIRING);
}

int main(void)
{
	_only_what_has_left_is_lent();
	_as_few_jobs_as_will_do_lend_it();
	_some_jobs_never_lend_it();
	_a_whole_node_needs_room_for_what_never_leaves();
	_nobody_is_suspended_in_vain_twice();
	_a_large_job_takes_as_long_as_it_needs();
	_a_victim_does_not_resume_on_a_higher_ranks_memory();
	_a_launch_does_not_count_on_an_equals_memory();
	_a_launch_that_a_crash_has_lost_keeps_its_memory();
	_memory_that_has_stayed_waits_for_no_suspended_job();
	ledger_free(&ledger);
	return failed_checks > 0;
}
