/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Drives core/ through random histories of jobs, commands, faults and restarts.
 * No token may be over-granted and no invariant broken at any step; once the
 * faults end, every job must get to finish.
 *
 * Usage: test_machine [COUNT [FIRST_SEED]]. With a COUNT of 1 it tells the
 * story. The exit status is 1 on a violation.
 */
#include <signal.h>
#include <unistd.h>

#include "common/text.h"
#include "core/state/state_format.h"
#include "core/handover/phase.h"
#include "world.h"

/* From this many histories on, the model must have got everywhere. */
#define ENOUGH_TO_COVER 100000

struct world world;

static char how_to_repeat[256];

static const char *_maybe(int rarity, const char *setting)
{
	return one_in(rarity) ? setting : "";
}

static void _invent_config(void)
{
	static const struct {
		int rarity;
		const char *text;
	} settings[] = {
		{ 4, " PostSuspend=/h" },  { 4, " PreResume=/h" },
		{ 4, " PostCancel=/h" },   { 5, " CountProgram=/h" },
		{ 6, " ReleaseDelay=1" },  { 4, " OnReleaseFailure=Proceed" },
		{ 8, " DownNodeDelay=2" }, { 16, " MinRunTime=1" },
		{ 16, " MaxSuspends=2" },  { 16, " MaxSuspendTime=2" },
	};

	world.config[0] = '\0';
	for (int kind = 0; kind < 2; kind++) {
		strcat(world.config, kind ? "GresName=g" : "LicenseName=l");
		strcat(world.config, world.server.counts[kind] ?
					     " Server=1@s PollInterval=3" :
					     " Server=None");
		if (!kind && world.server.has_outsiders &&
		    (world.has_headroom = one_in(2)))
			strcat(world.config, " Headroom=2 HeadroomFrom=low");
		if (!kind && world.has_owners)
			strcat(world.config, OWNERS);
		if (world.lends_memory && !one_in(8))
			strcat(world.config, " LendMemory=yes");
		strcat(world.config,
		       one_in(2) ? " ReleaseTimeout=3" : " ReleaseTimeout=10");
		for (size_t i = 0; i < LENGTH(settings); i++)
			strcat(world.config,
			       _maybe(settings[i].rarity, settings[i].text));
		strcat(world.config, "\n");
	}
	SAY("%s", world.config);
}

static void _forget_history(void)
{
	ledger_free(&world.ledger);
	while (world.kept_count)
		free(world.kept[--world.kept_count]);
	world.happening_count = 0;
	memset(world.nodes, 0, sizeof(world.nodes));
}

static void _run_history(int64_t seed)
{
	int steps, restart_at;

	random_seed(seed);
	/* Most faults show in a short history, and some only in a long one. */
	steps = one_in(100) ? 400 : one_in(10) ? 64 : 16;
	restart_at = random_below(steps);
	world.now = SECONDS(1000);
	world.core_sets = one_in(3) ? 50 : 5;
	world.all_have_registered = world.is_calm = true;
	world.has_owners = one_in(4);
	world.has_headroom = false;
	server_invent();
	memory_invent();
	_invent_config();
	FOR_EACH(job, world.jobs)
		steps_invent_job(job, job - world.jobs + 1);
	world.state_file = world_keep(state_format(&world.ledger, 0));
	restart_controller(false);

	world.is_calm = false;
	for (int step = 0; (step < steps) && !failed_checks; step++) {
		steps_take_one();
		if (step == restart_at)
			restart_controller(one_in(2));
	}
	promises_drain();
	_forget_history();
}

static void _check_transition(const struct transition *transition)
{
	for (int from = 0; from < PHASE_COUNT; from++)
		if ((transition->from & BIT(from)) &&
		    world.tally.transitions[from][transition->to])
			return;
	FAIL("never taken: %s", transition->when);
}

static void _check_coverage(int64_t count)
{
	const struct tally *tally = &world.tally;

	for (int event = 0; event < EVENT_COUNT; event++)
		CHECK(tally->events[event] > count / 100);
	for (int report = 0; report < REPORT_COUNT; report++)
		if (!tally->reports[report] && (report != REPORT_DELETED))
			FAIL("report %d was never made", report);
	for (size_t i = 0; i < transition_count; i++)
		_check_transition(&transitions[i]);
	CHECK((tally->reclaims > count / 1000) && tally->retries &&
	      tally->waits_for_limit);
	CHECK(tally->for_owners && tally->for_headroom && tally->kept &&
	      tally->waits_for_server);
	CHECK((tally->swaps[SWAP_DONE] > count / 100) &&
	      tally->swaps[SWAP_NO_SWAP] && tally->swaps[SWAP_PINNED] &&
	      tally->swaps[SWAP_TIMED_OUT] && tally->waits_for_memory);
	CHECK(tally->missed_stops && tally->missed_kills && tally->lost_jobs &&
	      tally->lost_files && tally->past_runs);
}

/* A failed assertion is a violation like any other. */
static void _on_abort(int signal)
{
	(void) signal;
	_exit((write(STDOUT_FILENO, how_to_repeat, strlen(how_to_repeat)) < 0) +
	      1);
}

static int64_t _argument(int argc, char **argv, int index, int64_t fallback)
{
	if ((index < argc) && !text_to_number(argv[index], strlen(argv[index]),
					      INT64_MAX / 2, &fallback)) {
		fprintf(stderr, "usage: %s [COUNT [FIRST_SEED]]\n", argv[0]);
		exit(2);
	}
	return fallback;
}

int main(int argc, char **argv)
{
	int64_t count = _argument(argc, argv, 1, DEFAULT_SEQUENCES),
		first = _argument(argc, argv, 2, 1), done = 0;
	const struct tally *tally = &world.tally;

	world.talks = count == 1;
	setvbuf(stdout, NULL, _IOLBF, 0);
	signal(SIGABRT, _on_abort);
	while ((done < count) && !failed_checks) {
		snprintf(how_to_repeat, sizeof(how_to_repeat),
			 "to see why: %s 1 %" PRId64 "\n", argv[0],
			 first + done);
		_run_history(first + done++);
	}
	if (failed_checks)
		fputs(how_to_repeat, stdout);
	else if (count >= ENOUGH_TO_COVER)
		_check_coverage(count);
	printf("%" PRId64 " sequences, %" PRId64 " steps, %" PRId64
	       " holds, %" PRId64 " resumes, %" PRId64 " rollbacks, %" PRId64
	       " reclaims, %" PRId64 " suspended for owners, %" PRId64
	       " for headroom, %" PRId64 " rebuilt in mid-handover, %" PRId64
	       " jobs on a DOWN node\n",
	       done, tally->steps, tally->events[EVENT_HOLD],
	       tally->events[EVENT_RESUME], tally->events[EVENT_ROLLBACK],
	       tally->reclaims, tally->for_owners, tally->for_headroom,
	       tally->events[EVENT_REBUILD], tally->reports[REPORT_DOWN]);
	free(world.happenings);
	free(world.kept);
	return failed_checks > 0;
}
