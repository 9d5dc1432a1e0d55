/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Drives core/ through random sequences of jobs, commands, faults and restarts.
 * No token may be over-granted at any step; once the faults end, every job must
 * get to finish.
 *
 * Usage: test_machine [COUNT [FIRST_SEED]]. With a COUNT of 1 it tells the
 * story.
 */
#include "world.h"

#define STEPS 16

struct world world;

static void _invent_config(void)
{
	snprintf(world.config, sizeof(world.config), "%s", "");
	for (int kind = 0; kind < 2; kind++)
		snprintf(world.config + strlen(world.config),
			 sizeof(world.config) / 2,
			 "%s ReleaseTimeout=%d%s%s%s%s%s%s\n",
			 kind ? "GresName=g" : "LicenseName=l",
			 one_in(2) ? 3 : 10, one_in(4) ? " PostSuspend=/h" : "",
			 one_in(4) ? " PreResume=/h" : "",
			 one_in(4) ? " PostCancel=/h" : "",
			 one_in(5) ? " CountProgram=/h" : "",
			 one_in(6) ? " ReleaseDelay=1" : "",
			 one_in(4) ? " OnReleaseFailure=Proceed" : "");
	SAY("%s", world.config);
}

static void _invent_job(struct job *job)
{
	*job = (struct job){
		.id = job - world.jobs + 1,
		.rank = random_below(3),
		.cores = random_below(5),
		.requeueable = !one_in(5),
		.never_lets_go = one_in(10),
	};
	for (int pool = 0; pool < POOLS; pool++)
		job->tokens[pool] =
			one_in(3) ? random_between(1, POOL_SIZE) : 0;
	if (!one_in(4) || !(job->tokens[1] + job->tokens[2]))
		job->tokens[0] = random_between(3, POOL_SIZE);
	SAY("job %u: rank %u, cores %d, tokens %" PRId64 " %" PRId64
	    " %" PRId64,
	    job->id, job->rank, job->cores, job->tokens[0], job->tokens[1],
	    job->tokens[2]);
}

/* Mostly the lowest rank first, so that there is someone to preempt. */
static void _submit_one(void)
{
	struct job *next = NULL;

	FOR_EACH(job, world.jobs)
		if ((job->slurm.state == UNSUBMITTED) &&
		    (job->processes == ABSENT) &&
		    (!next || ((job->rank < next->rank) && !one_in(4))))
			next = job;
	if (next) {
		next->slurm.state = PENDING;
		world.wants_schedule = true;
	}
}

static void _reconnect(struct job *job)
{
	if (job->is_cut_off && (job->slurm.state == COMPLETING))
		nodes_expect(EPILOG_ENDS, job, NULL);
	if (job->node_is_down)
		job->processes = ABSENT;
	job->is_cut_off = job->node_is_down = false;
}

static void _finish(struct job *job)
{
	if ((job->processes == WORKING) && job->slurm.launched &&
	    !job->is_cut_off)
		slurm_end(job, ENDING_BY_ITSELF, false);
}

static void _random_step(void)
{
	struct job *job = &world.jobs[random_below(JOBS)];
	int dice = random_below(24);

	if (dice < 8) {
		_submit_one();
	} else if (dice < 12) {
		_finish(job);
	} else if (dice < 14) {
		slurm_end(job, ENDING_KILLED, job->requeueable && one_in(2));
	} else if (dice < 16) {
		slurm_suspend(job, true);
		slurm_run_gang();
	} else if (dice < 19) {
		slurm_resume(job, true);
	} else if ((dice < 20) && !job->is_cut_off) {
		SAY("job %u is cut off", job->id);
		job->is_cut_off = true;
		if (one_in(2))
			slurm_set_node_down(job);
	} else if (dice < 21) {
		_reconnect(job);
	} else if (dice < 23) {
		FOR_EACH(each, world.jobs)
			each->on_disk = each->slurm;
	} else {
		slurm_start_controller(one_in(2));
	}
	nodes_check_tokens();
	nodes_pass_time(one_in(3) ? random_below(3) :
				    random_below(one_in(8) ? 4000 : 100));
}

static bool _could_run(const struct job *job)
{
	for (int pool = 0; pool < POOLS; pool++)
		if (!job->charged &&
		    (slurm_used(pool) + job->tokens[pool] > POOL_SIZE))
			return false;
	return !slurm_outranker(job);
}

/* Nothing is on its way, and the victims that wait have a reason to. */
static bool _is_at_rest(void)
{
	int suspended = 0, running = 0, could_run = 0;

	FOR_EACH(job, world.jobs) {
		enum state state = job->slurm.state;
		enum phase phase = is_active(job) ?
					   plugin_holder(job)->saved.phase :
					   PHASE_ENDED;

		if ((state == COMPLETING) ||
		    ((state == RUNNING) &&
		     ((job->processes != WORKING) || (phase != PHASE_RUNNING) ||
		      slurm_outranker(job))) ||
		    ((state == SUSPENDED) &&
		     ((job->processes == WORKING) || job->charged ||
		      (phase == PHASE_DRAINING))))
			return false;
		running += state == RUNNING;
		suspended += state == SUSPENDED;
		could_run += (state == SUSPENDED) && _could_run(job);
	}
	/* A solver that keeps its tokens may keep others waiting for the
	 * server. */
	FOR_EACH(job, world.jobs)
		if (job->never_lets_go && (job->processes == STOPPED) &&
		    running)
			return true;
	return !suspended || (running && (could_run < suspended));
}

static void _come_to_rest(void)
{
	msec_t deadline = world.now + SECONDS(60);

	do
		nodes_pass_time(_is_at_rest() ? 20 : 250);
	while (!failed_checks && !_is_at_rest() && (world.now < deadline));
	if (!failed_checks && !_is_at_rest())
		FAIL("stranded");
}

static void _drain(void)
{
	bool any_left = true;

	SAY("the faults end");
	world.is_calm = true;
	FOR_EACH(job, world.jobs) {
		_reconnect(job);
		if (job->slurm.priority_is_zero)
			slurm_resume(job, true);
	}
	for (int round = 0; any_left && !failed_checks; round++) {
		world.wants_schedule = true;
		_come_to_rest();
		any_left = world.ledger.holder_count;
		FOR_EACH(job, world.jobs) {
			any_left |= job->slurm.state == PENDING;
			_finish(job);
		}
		if (round > JOBS)
			nodes_pass_time(SECONDS(1));
		CHECK(round < 60);
	}
}

static void _run_sequence(int seed)
{
	int restart_at;

	random_seed(seed);
	world.now = SECONDS(1000);
	world.is_calm = world.ledger.recovering = false;
	world.happening_count = 0;
	_invent_config();
	FOR_EACH(job, world.jobs)
		_invent_job(job);
	slurm_start_controller(false);

	restart_at = random_below(STEPS);
	for (int step = 0; (step < STEPS) && !failed_checks; step++) {
		_random_step();
		if (step == restart_at)
			slurm_start_controller(one_in(2));
	}
	_drain();
}

int main(int argc, char **argv)
{
	int count = (argc > 1) ? atoi(argv[1]) : DEFAULT_SEQUENCES;
	int first = (argc > 2) ? atoi(argv[2]) : 1;

	world.talks = count == 1;
	setvbuf(stdout, NULL, _IOLBF, 0);
	for (int seed = first; (seed < first + count) && !failed_checks;
	     seed++) {
		_run_sequence(seed);
		if (failed_checks)
			printf("to see why: %s 1 %d\n", argv[0], seed);
	}
	printf("%d sequences, %" PRId64 " holds, %" PRId64 " resumes, %" PRId64
	       " rollbacks, %" PRId64 " rebuilt in mid-handover\n",
	       count, world.events[EVENT_HOLD], world.events[EVENT_RESUME],
	       world.events[EVENT_ROLLBACK], world.events[EVENT_REBUILD]);
	/* A model that never gets to a step proves nothing about it. */
	for (int event = 0;
	     (count >= 1000) && !failed_checks && (event < EVENT_COUNT);
	     event++)
		CHECK(world.events[event] > count / 100);

	if ((count >= 1000) && !failed_checks)
		CHECK(min64(world.missed_stops, world.orphans) > count / 200);

	ledger_free(&world.ledger);
	free(world.happenings);
	return failed_checks > 0;
}
