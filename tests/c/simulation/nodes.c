/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "world.h"

/* A pass that asks for the next at once, this often, is a busy loop. */
#define MOST_PASSES_AT_ONCE 50

static msec_t _delay(enum happening_kind kind, const struct effect *effect)
{
	if (kind == NODES_REGISTER)
		return SECONDS(4); /* after all that the last controller sent */
	if (world.is_calm || !one_in(4))
		return random_below(4);
	if (kind == HOOK_ENDS)
		return one_in(4) ? effect->duration :
				   random_below(min64(effect->duration, 3000));
	return random_below(3000);
}

extern void nodes_expect(enum happening_kind kind, struct job *job,
			 const struct effect *effect)
{
	struct happening happening = {
		.at = world.now + _delay(kind, effect),
		.kind = kind,
		.job = job,
		.effect = effect ? *effect : (struct effect){ 0 },
	};

	/* A message is for one run of a job; a later run has other steps. */
	if ((kind <= RESUME_ARRIVES) && (job->processes == ABSENT))
		return;
	APPEND(world.happenings, world.happening_count, happening);
}

extern void nodes_launch(struct job *job)
{
	/* A requeued job waits out its credential, which no message outlasts.
	 */
	for (size_t i = world.happening_count; i--;)
		if ((world.happenings[i].job == job) &&
		    (world.happenings[i].kind == RESUME_ARRIVES))
			world.happenings[i] =
				world.happenings[--world.happening_count];
	job->processes = WORKING;
	job->stop_missed = false;
	job->launched_at = world.now;
	job->execs_at = world.now + (one_in(4) ? random_below(50) : 0);
}

static unsigned _answer(const struct job *job, const struct effect *question)
{
	const struct holder *holder = plugin_holder(job);
	if (job->is_cut_off)
		return SEEN_UNREACHABLE;
	if (job->processes == ABSENT)
		return (job->slurm.launched &&
			(question->kind == EFFECT_ASK_NODES)) ?
			       SEEN_UNSTARTED :
			       0;
	if (job->slurm.launched && (world.now < job->execs_at))
		return SEEN_UNSTARTED;
	if ((job->processes == WORKING) && !job->stop_missed)
		return SEEN_RUNNING;
	if (holder && (job->execs_at > job->launched_at) &&
	    (job->launched_at >= holder->steps_seen_at))
		return SEEN_STOPPED | SEEN_UNPROVEN;
	return SEEN_STOPPED;
}

static int64_t _server_free(bool of_gres)
{
	int64_t free_tokens = of_gres ? (2 * POOL_SIZE) : POOL_SIZE;

	FOR_EACH(job, world.jobs)
		if ((job->processes == WORKING) ||
		    ((job->processes == STOPPED) && job->never_lets_go))
			free_tokens -=
				of_gres ? (job->tokens[1] + job->tokens[2]) :
					  job->tokens[0];
	return max64(0, free_tokens);
}

static void _end_hook(const struct effect *run)
{
	bool is_gres = run->count && (run->resource == world.pools[1].resource);
	struct hook_result result = {
		.job_id = run->job_id,
		.request_id = run->request_id,
		.resource = world.pools[is_gres].resource,
		.server_free = _server_free(is_gres),
		.note = "handle 7",
	};

	if (!world.is_calm && one_in(6))
		result.outcome = one_in(2) ? HOOK_SAID_NO : HOOK_BROKE;
	handover_hook_ended(&world.ledger, &result);
}

/* Slurm kills what it does not know; that is all that a recovery waits for. */
static void _register(void)
{
	FOR_EACH(job, world.jobs)
		if (!is_active(job))
			job->processes = ABSENT;
	for (size_t i = 0; i < world.happening_count; i++)
		if (world.happenings[i].kind == NODES_REGISTER)
			return;
	world.ledger.recovering = false;
	world.wants_schedule = true;
}

static void _happen(struct happening *happening)
{
	struct job *job = happening->job;

	switch (happening->kind) {
	case SUSPEND_ARRIVES:
	case RESUME_ARRIVES:
		if (job->is_cut_off || (job->processes == ABSENT))
			return;
		if (happening->kind == RESUME_ARRIVES) {
			job->processes = WORKING;
			job->stop_missed = false;
		} else if ((world.now < job->execs_at) || job->stop_missed) {
			job->stop_missed = true;
			world.missed_stops++;
		} else {
			job->processes = STOPPED;
		}
		SAY("job %u's processes %s", job->id,
		    (job->processes == STOPPED) ? "stop" : "go on");
		return;
	case QUESTION_ARRIVES:
		nodes_expect(ANSWER_ARRIVES, job, &happening->effect);
		world.happenings[world.happening_count - 1].seen =
			_answer(job, &happening->effect);
		return;
	case EPILOG_ENDS:
		if ((job->slurm.state == COMPLETING) && !job->is_cut_off)
			slurm_clean_up(job);
		return;
	case ANSWER_ARRIVES:
		plugin_read_facts();
		handover_nodes_answered(&world.ledger, job->id,
					happening->effect.request_id,
					happening->seen);
		break;
	case HOOK_ENDS:
		plugin_read_facts();
		_end_hook(&happening->effect);
		break;
	case NODES_REGISTER:
		_register();
		break;
	}
	plugin_keep_books();
	world.ledger.wake_at = world.now;
}

extern void nodes_check_tokens(void)
{
	for (int pool = 0; pool < POOLS; pool++) {
		int64_t in_use = 0;

		FOR_EACH(job, world.jobs)
			if (job->processes == WORKING)
				in_use += job->tokens[pool];
		if ((in_use > POOL_SIZE) || (slurm_used(pool) > POOL_SIZE))
			FAIL("over-granted in pool %d: %" PRId64
			     " in use, %" PRId64 " charged",
			     pool, in_use, slurm_used(pool));
	}
}

static struct happening *_earliest(void)
{
	struct happening *earliest = NULL;

	for (size_t i = 0; i < world.happening_count; i++)
		if (!earliest || (world.happenings[i].at < earliest->at))
			earliest = &world.happenings[i];
	return earliest;
}

extern void nodes_pass_time(msec_t duration)
{
	msec_t end = world.now + duration;
	int passes = 0;

	while (!failed_checks) {
		struct happening *next = _earliest(), happening;
		msec_t at =
			min64(world.ledger.wake_at, next ? next->at : NEVER);

		if (world.wants_schedule)
			at = world.now;
		if (at >= end)
			break;
		passes = (at > world.now) ? 0 : passes;
		world.ledger.now = world.now = max64(world.now, at);

		if (next && (next->at <= world.now)) {
			happening = *next;
			*next = world.happenings[--world.happening_count];
			_happen(&happening);
		} else if (world.wants_schedule &&
			   ((world.ledger.wake_at > world.now) || one_in(2))) {
			slurm_schedule();
		} else {
			plugin_pass();
			CHECK(passes++ < MOST_PASSES_AT_ONCE);
		}
		nodes_check_tokens();
	}
	world.ledger.now = world.now = end;
}
