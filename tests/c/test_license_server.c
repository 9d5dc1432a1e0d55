/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whose a checkout is, and what follows from the server's count. */
#include "check.h"
#include "common/text.h"
#include "core/handover/enter.h"
#include "core/handover/launch.h"
#include "core/handover/pass.h"
#include "core/handover/swapping.h"
#include "core/policy/claims.h"
#include "core/verify/count_program.h"
#include "core/verify/license_server.h"
#include "small_ledger.h"

#define ALICE 2001

enum { LOW, URGENT };

static struct place _place(const char *host)
{
	struct place place = { .uid = ALICE };

	APPEND(place.hosts, place.host_count, answer_host(host));
	return place;
}

static struct holder *_adopt(uint32_t job_id, const struct token_list *tokens)
{
	struct holder *holder = ledger_add(&ledger, job_id, tokens);

	holder->info = (struct holder_info){ .started_at = ledger.now,
					     .time_left = NEVER,
					     .slack = NEVER,
					     .is_suspendable = true };
	holder_set_place(holder, _place("n9"));
	launch_found_running(&ledger, holder);
	return holder;
}

/* Job 99 runs on n9, and has asked for no tokens. */
static void _reply(const char *text)
{
	struct server *server = &ledger.servers.servers[0];
	struct server_answer answer = answer_parse(text, 0);
	struct place place = _place("n9");
	struct claimant other = { 99, .place = &place };

	/* An answer must be to a question that is asked from now on. */
	server->request_id = server->answered_at = 0;
	pass_after(1);
	license_server_answered(&ledger, server, &answer,
				&(struct other_jobs){ &other, 1, _adopt });
	pass_after(0);
	free(place.hosts);
}

/* Of 20 tokens. `checkouts` are lines without their first word. */
static void _answer_with_queue(int used, int queued, const char *checkouts)
{
	struct text text = { 0 };

	text_add(&text, "releasable_answer 1\nfeature abaqus 20 %d %d\n",
		 20 - used, queued);
	for (; *checkouts; checkouts += strcspn(checkouts, "\n") + 1)
		text_add(&text, "checkout %.*s\n",
			 (int) strcspn(checkouts, "\n"), checkouts);
	text_add(&text, "end\n");
	_reply(text.chars);
	free(text.chars);
}

static void _answer(int used, const char *checkouts)
{
	_answer_with_queue(used, 0, checkouts);
}

static void _set_up(const char *keys)
{
	struct text text = { 0 };

	text_add(&text, "LicenseName=abaqus Server=1@flex %s", keys);
	ledger_set_up_with(text.chars, 20);
	free(text.chars);
}

static enum cause _ask(uint32_t job_id, uint32_t rank, int64_t count,
		       const char *host)
{
	struct taker taker = { .standing.rank = rank,
			       .time_limit = NEVER,
			       .slack = NEVER,
			       .is_suspendable = true };
	enum cause refusal = ask_for_tokens(job_id, taker, count);

	if (!refusal)
		holder_set_place(ledger_find(&ledger, job_id), _place(host));
	return refusal;
}

static struct holder *_run(uint32_t job_id, uint32_t rank, int64_t count,
			   const char *host)
{
	CHECK_NUMBER(_ask(job_id, rank, count, host), CAUSE_NONE);
	return ledger_find(&ledger, job_id);
}

static int64_t _outside(void)
{
	return ledger.servers.views[0].outside;
}

static const struct checkout *_checkout(const char *handle)
{
	const struct feature *feature = &ledger.servers.views[0].feature;

	for (size_t i = 0; i < feature->checkout_count; i++)
		if (text_is(feature->checkouts[i].handle, handle))
			return &feature->checkouts[i];
	abort();
}

static bool _is_surely_of(const char *handle, uint32_t job_id)
{
	return _checkout(handle)->is_certain &&
	       (_checkout(handle)->job_id == job_id);
}

static void _only_a_whole_answer_is_a_count(void)
{
	static const char *const texts[] = {
		"",
		"releasable_answer 1\n",
		"releasable_answer 2\nend\n",
		"releasable_answer 1\nfeature abaqus 20 20 0\n",
		"releasable_answer 1\nfeature abaqus 20 21 0\nend\n",
		"releasable_answer 1\nfeature abaqus 20 -1 0\nend\n",
		"releasable_answer 1\nfeature abaqus 20 20 0\ncheckout 1 "
		"-\nend\n",
		"releasable_answer 1\nfeature other 20 20 0\nend\n",
		"releasable_answer 1\nproblem abaqus not%20listed\nend\n",
	};

	for (size_t i = 0; i < LENGTH(texts); i++) {
		_set_up("");
		_reply(texts[i]);
		CHECK(!server_answers(&ledger.servers.views[0]));
	}
	CHECK_TEXT(ledger.servers.views[0].problem, "not listed");
}

static void _nothing_is_lent_without_a_server(void)
{
	ledger_set_up_with("LicenseName=abaqus", 20);
	_run(1, LOW, 20, "n1");
	CHECK_NUMBER(_ask(2, URGENT, 1, "n2"), CAUSE_NO_SERVER);
}

static void _no_job_starts_on_outside_use(void)
{
	_set_up("");
	CHECK_NUMBER(_ask(1, LOW, 1, "n1"), CAUSE_SERVER);
	_answer(8, "8 - Ann%20Lee pc - - - 1 -\n");
	CHECK_NUMBER(_ask(1, LOW, 13, "n1"), CAUSE_SERVER);
	_run(1, LOW, 10, "n1");
	_answer(18, "8 - Ann%20Lee pc - - - 1 -\n10 2001 alice N1.example.com "
		    "- - - 2 -\n");
	CHECK_NUMBER(_outside(), 8);

	/* Only the last answer's outside use stands, and no handover starts. */
	_reply("");
	CHECK_NUMBER(_ask(2, URGENT, 3, "n2"), CAUSE_SERVER);
	CHECK_NUMBER(_ask(2, URGENT, 2, "n2"), CAUSE_NONE);
}

static void _a_job_is_charged_what_it_checks_out(void)
{
	struct holder *modest;

	_set_up("");
	_answer(0, "");
	modest = _run(1, LOW, 2, "n1");
	_answer(19, "4 2001 alice n1 - - - 1 -\n15 2001 alice n9 - - - 2 -\n");
	CHECK_NUMBER(_outside(), 0);
	CHECK_NUMBER(holder_resource_count(modest, 0), 4);
	CHECK(_ask(2, LOW, 2, "n2"));
	_run(2, URGENT, 10, "n2");
	CHECK(holder_is_lent(ledger_find(&ledger, 99)) &&
	      !holder_is_lent(modest));

	/* A server that has restarted shows none for a while. */
	_answer(0, "");
	CHECK_NUMBER(holder_resource_count(modest, 0), 4);
	pass_after(SECONDS(31));
	_answer(0, "");
	CHECK_NUMBER(holder_resource_count(modest, 0), 2);
}

static void _a_launch_waits_for_the_victims_checkouts(void)
{
	static const char kept[] = "20 2001 alice n1 - - - 1 -\n";
	struct holder *low, *urgent;

	_set_up("");
	_answer(0, "");
	low = _run(1, LOW, 20, "n1");
	_answer(20, kept);
	urgent = _run(2, URGENT, 5, "n2");
	confirm_stop(low);
	_answer(20, kept);
	CHECK((low->saved.phase == PHASE_DRAINING) &&
	      (urgent->saved.cause == CAUSE_SERVER));
	/* A match can fail, so the count must agree. */
	_answer(20, "20 - ALICE unknown - - - 1 -\n");
	CHECK_NUMBER(urgent->saved.phase, PHASE_HOLDING);
	_answer(0, "");
	CHECK_NUMBER(urgent->saved.phase, PHASE_RUNNING);
}

static void _a_held_job_has_no_checkouts_even_after_a_restart(void)
{
	struct holder *urgent;

	_set_up("");
	_answer(0, "");
	_run(1, LOW, 20, "n1");
	urgent = _run(2, URGENT, 5, "n2");
	urgent->process.state = PROCESS_UNKNOWN;
	_answer(5, "5 2001 alice n2 - - - 1 -\n");
	CHECK_NUMBER(_outside(), 5);
}

static void _a_victim_that_keeps_its_checkouts_goes_on_and_is_spared(void)
{
	static const char both[] =
		"10 2001 alice n1 - - - 1 -\n10 2001 alice n2 - - - 2 -\n";
	struct holder *keeper, *other, *urgent;

	_set_up("");
	_answer(0, "");
	other = _run(1, LOW, 10, "n1");
	keeper = _run(2, LOW, 10, "n2");
	urgent = _run(3, URGENT, 10, "n3");
	urgent->info.is_batch = true;
	confirm_stop(keeper);
	_answer(20, both);
	pass_after(SECONDS(300));
	CHECK(urgent->is_rolled_back && (urgent->saved.retry_at <= ledger.now));
	end_job(urgent);
	CHECK_NUMBER(keeper->saved.phase, PHASE_REACQUIRING);
	pass_after(SECONDS(600));
	_run(4, URGENT, 10, "n3");
	CHECK(holder_is_lent(other) && !holder_is_lent(keeper));
}

static bool _is_spared_under_proceed(enum cause why)
{
	static const char kept[] = "10 2001 alice n1 - - - 1 -\n";
	struct holder *keeper;

	_set_up("OnReleaseFailure=Proceed");
	_answer(0, "");
	keeper = _run(1, LOW, 10, "n1");
	enter_draining(&ledger, keeper, why, _run(2, URGENT, 10, "n2")->job_id);
	confirm_stop(keeper);
	_answer(10, kept);
	pass_after(SECONDS(300));
	CHECK(keeper->saved.phase != PHASE_DRAINING);
	return keeper->saved.spared_until > ledger.now + SECONDS(3000);
}

static void _a_keeper_is_not_suspended_in_vain_again_under_proceed(void)
{
	CHECK(_is_spared_under_proceed(CAUSE_RECLAIMED));
	CHECK(_is_spared_under_proceed(CAUSE_HEADROOM));
	CHECK(!_is_spared_under_proceed(CAUSE_PREEMPTED));
}

static void _a_keeper_goes_before_a_victim_that_waits_for_its_checkouts(void)
{
	static const char kept[] = "12 2001 alice n2 - - - 1 -\n";
	struct holder *first, *keeper;

	_set_up("");
	_answer(0, "");
	suspend_job(first = _run(1, URGENT, 18, "n1"));
	_answer(0, "");
	suspend_job(keeper = _run(2, LOW, 12, "n2"));
	keeper->info.is_suspendable = false;
	_answer(12, kept);
	pass_after(SECONDS(300));
	_answer(12, kept);
	CHECK_NUMBER(keeper->saved.phase, PHASE_RELEASED);
	first->info.priority_is_zero = keeper->info.priority_is_zero = false;
	_answer(12, kept);
	CHECK_NUMBER(keeper->saved.phase, PHASE_REACQUIRING);
}

static struct node_memory _has_two_large_jobs(int32_t node)
{
	(void) node;
	return (struct node_memory){ .size = 1000, .free = -600 };
}

static struct holder *_suspend_large_job(uint32_t job_id, uint32_t rank,
					 const char *host)
{
	struct holder *holder = _run(job_id, rank, 12, host);

	APPEND(holder->memory.items, holder->memory.count,
	       (struct memory_alloc){ .mb = 800 });
	suspend_job(holder);
	_answer(0, "");
	return holder;
}

static void _a_keeper_has_its_memory_back_from_a_job_that_waits_for_it(void)
{
	static const char kept[] = "12 2001 alice n1 - - - 1 -\n";
	struct holder *keeper, *waiter;

	_set_up("LendMemory=yes");
	ledger.site.memory_of = _has_two_large_jobs;
	_answer(0, "");
	swapping_begin(&ledger, keeper = _suspend_large_job(1, LOW, "n1"));
	waiter = _suspend_large_job(2, URGENT, "n2");
	_answer(12, kept);
	keeper->info.priority_is_zero = waiter->info.priority_is_zero = false;
	_answer(12, kept);
	CHECK(holder_is_lent(keeper) && (waiter->saved.flags & FLAG_SWAP));
	waiter->memory.items[0].swap = SWAP_DONE;
	_answer(12, kept);
	CHECK((keeper->saved.phase == PHASE_REACQUIRING) &&
	      holder_is_lent(waiter));
}

static void _an_unmatched_victim_does_not_wait_for_its_own_tokens(void)
{
	static const char elsewhere[] = "20 2001 alice n1-ib - - - 1 -\n";
	struct holder *low;

	_set_up("");
	_answer(0, "");
	low = _run(1, LOW, 20, "n1");
	suspend_job(low);
	_answer(20, elsewhere);
	CHECK((low->saved.phase == PHASE_RELEASED) && (_outside() == 20));
	low->info.priority_is_zero = false;
	pass_after(0);
	CHECK_NUMBER(low->saved.phase, PHASE_REACQUIRING);
}

static void _what_lingers_of_an_ended_job_is_not_free(void)
{
	_set_up("");
	_answer(0, "");
	end_job(_run(1, LOW, 20, "n1"));
	CHECK_NUMBER(_ask(2, LOW, 1, "n2"), CAUSE_CLAIMED);
	_answer(20, "20 2001 alice n1 - - - 1 -\n");
	CHECK_NUMBER(_ask(2, LOW, 1, "n2"), CAUSE_SERVER);
	_answer(0, "");
	CHECK_NUMBER(_ask(2, LOW, 20, "n2"), CAUSE_NONE);
}

static void _two_jobs_of_a_user_on_a_node(void)
{
	static const char both[] =
		"5 2001 alice n1 11 - - a -\n5 2001 alice n1 22 - - b -\n";
	struct holder *first;
	struct pid_list pids = { 0 };

	_set_up("");
	_answer(0, "");
	first = _run(1, LOW, 5, "n1");
	_run(2, LOW, 5, "n1");
	_answer(10, both);
	CHECK(!_checkout("a")->is_certain && !_checkout("b")->is_certain);
	CHECK((_checkout("a")->job_id != _checkout("b")->job_id) &&
	      !_outside());

	suspend_job(first);
	APPEND(pids.items, pids.count,
	       (struct host_pid){ answer_host("n1"), 22 });
	APPEND(pids.items, pids.count,
	       (struct host_pid){ answer_host("n2"), 11 });
	holder_set_pids(first, pids);
	_answer(10, both);
	CHECK(_is_surely_of("b", 1) && (_checkout("a")->job_id == 2));
}

static void _a_job_that_has_not_asked_gets_what_its_neighbor_has_not(void)
{
	struct holder *asker;

	_set_up("");
	_answer(0, "");
	asker = _run(1, LOW, 6, "n9");
	_answer(14, "6 2001 alice n9 - - - a -\n8 2001 alice n9 - - - b -\n");
	CHECK((holder_resource_count(asker, 0) == 6) &&
	      (_checkout("b")->job_id == 99));
	suspend_job(asker);
	_answer(8, "8 2001 alice n9 - - - b -\n");
	CHECK_NUMBER(asker->saved.phase, PHASE_RELEASED);
}

static void _neither_of_two_victims_is_cleared_of_a_checkout(void)
{
	struct holder *large, *small;

	_set_up("");
	_answer(0, "");
	large = _run(1, LOW, 7, "n1");
	small = _run(2, LOW, 2, "n1");
	suspend_job(large);
	suspend_job(small);
	_answer(2, "2 2001 alice n1 - - - - -\n");
	CHECK((large->saved.phase == PHASE_DRAINING) &&
	      (small->saved.phase == PHASE_DRAINING));
}

static void _a_kept_checkout_does_not_pass_to_a_job_that_looks_alike(void)
{
	static const char kept[] = "8 2001 alice n1 - - - a -\n";
	struct holder *keeper, *other;

	_set_up("");
	_answer(0, "");
	keeper = _run(1, LOW, 8, "n1");
	other = _run(2, LOW, 9, "n1");
	suspend_job(keeper);
	suspend_job(other);
	_answer(12, kept);
	license_server_give_up(&ledger, keeper);
	_answer(12, kept);
	CHECK_NUMBER(_checkout("a")->job_id, 1);
	CHECK_NUMBER(other->saved.phase, PHASE_DRAINING);
	CHECK(!claims_can_return(other));
	other->drained = false;
	CHECK(claims_can_return(other));
}

static enum run_status _count_admits(int64_t kept, int64_t free)
{
	struct holder *victim;

	_set_up("CountProgram=/bin/count");
	_answer(0, "");
	victim = start_job(1, LOW, 6);
	holder_at_server(victim, victim->allocs[0].pool.resource)->own_outside =
		kept;
	victim->allocs[0].server_free = free;
	victim->hook_run = (struct hook_run){ .hook = HOOK_COUNT_PROGRAM,
					      .status = RUN_PASSED,
					      .retry_at = NEVER };
	return count_program_admits(&ledger, victim);
}

static void _a_count_program_need_not_show_what_a_victim_has_kept(void)
{
	CHECK_NUMBER(_count_admits(6, 0), RUN_PASSED);
	CHECK_NUMBER(_count_admits(2, 4), RUN_PASSED);
	CHECK_NUMBER(_count_admits(2, 3), RUN_FAILED);
}

static void _times_tell_two_jobs_apart(void)
{
	_set_up("");
	_answer(0, "");
	_run(1, LOW, 5, "n1");
	pass_after(SECONDS(600));
	_run(2, LOW, 5, "n1");
	_answer(10, "5 2001 alice n1 - 1772352000 1772352060 a -\n5 2001 alice "
		    "n1 - 1772352600 1772352660 b -\n");
	/* The later one may be the first job's too. */
	CHECK(_is_surely_of("a", 1) && (_checkout("b")->job_id == 2) &&
	      !_checkout("b")->is_certain);

	_set_up("");
	_reply("");
	_run(1, LOW, 5, "n1");
	_answer(5, "5 2001 alice n1 - 1772340000 1772340060 login -\n");
	CHECK_NUMBER(_outside(), 5);
}

static void _scavengers_restore_the_headroom(void)
{
	static const char desktop[] = "3 - ann pc - - - 1 -\n";
	struct holder *scavenger, *other;

	_set_up("Headroom=4 HeadroomFrom=night");
	_answer(0, "");
	other = _run(1, LOW, 8, "n1");
	scavenger = _run(2, LOW, 8, "n2");
	CHECK_NUMBER(_ask(3, LOW, 1, "n3"), CAUSE_SERVER);
	holder_set_gives_headroom(scavenger, ledger.config.resources[0], true);
	_answer_with_queue(0, 13, "");
	CHECK(!holder_is_lent(scavenger));
	_answer(3, desktop);
	CHECK((scavenger->saved.why == CAUSE_HEADROOM) &&
	      !holder_is_lent(other));
	confirm_stop(scavenger);
	_answer(3, desktop);

	_answer(0, "");
	CHECK_NUMBER(scavenger->saved.phase, PHASE_RELEASED);
	pass_after(SECONDS(30));
	_answer(0, "");
	CHECK_NUMBER(scavenger->saved.phase, PHASE_REACQUIRING);
}

static void _one_query_serves_a_servers_features(void)
{
	ledger_set_up_with(
		"LicenseName=a,b Server=1@flex\nLicenseName=c Server=2@flex",
		20);
	pass_run(&ledger);
	CHECK_NUMBER(take_effects(EFFECT_ASK_SERVER), 2);
}

int main(void)
{
	_only_a_whole_answer_is_a_count();
	_nothing_is_lent_without_a_server();
	_no_job_starts_on_outside_use();
	_a_job_is_charged_what_it_checks_out();
	_a_launch_waits_for_the_victims_checkouts();
	_a_held_job_has_no_checkouts_even_after_a_restart();
	_a_victim_that_keeps_its_checkouts_goes_on_and_is_spared();
	_a_keeper_is_not_suspended_in_vain_again_under_proceed();
	_a_keeper_goes_before_a_victim_that_waits_for_its_checkouts();
	_a_keeper_has_its_memory_back_from_a_job_that_waits_for_it();
	_an_unmatched_victim_does_not_wait_for_its_own_tokens();
	_what_lingers_of_an_ended_job_is_not_free();
	_two_jobs_of_a_user_on_a_node();
	_a_job_that_has_not_asked_gets_what_its_neighbor_has_not();
	_neither_of_two_victims_is_cleared_of_a_checkout();
	_a_kept_checkout_does_not_pass_to_a_job_that_looks_alike();
	_a_count_program_need_not_show_what_a_victim_has_kept();
	_times_tell_two_jobs_apart();
	_scavengers_restore_the_headroom();
	_one_query_serves_a_servers_features();
	ledger_free(&ledger);
	return failed_checks > 0;
}
