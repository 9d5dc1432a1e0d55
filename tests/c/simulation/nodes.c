/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/answers.h"
#include "world.h"

/* A pass that asks for the next at once, this often, is a busy loop. */
#define MOST_PASSES_AT_ONCE 50

static msec_t _delay(void)
{
	return (world.is_calm || !one_in(4)) ? random_below(4) :
					       random_below(3000);
}

static void _add(struct happening happening, msec_t delay)
{
	happening.at = world.now + delay;
	APPEND(world.happenings, world.happening_count, happening);
}

extern void nodes_expect(enum happening_kind kind, struct job *job,
			 unsigned nodes)
{
	FOR_EACH_NODE(node, nodes) {
		/* A message is for one run; a later run has other steps. */
		if ((kind <= ABORT_ARRIVES) && (job->on[node].tasks == ABSENT))
			continue;
		/* The last controller's messages have all arrived by then. */
		_add((struct happening){ .kind = kind,
					 .job = job,
					 .node = node },
		     (kind == ALL_HAVE_REGISTERED) ? SECONDS(4) : _delay());
	}
}

extern void nodes_ask(const struct effect *effect, int node)
{
	struct happening happening = {
		.kind = (effect->kind == EFFECT_RUN_HOOK) ? HOOK_ENDS :
							    QUESTION_ARRIVES,
		.node = node,
		.job_id = effect->job_id,
		.question = effect->kind,
		.request_id = effect->request_id,
		.looks_for_launch = effect->looks_for_launch,
		.is_for_gres = effect->resource && effect->resource->is_gres,
	};
	msec_t delay = _delay();

	if (happening.kind == HOOK_ENDS)
		delay = (!world.is_calm && one_in(16)) ?
				effect->duration :
				min64(delay, effect->duration);
	_add(happening, delay);
}

extern void nodes_launch(struct job *job)
{
	/* No message to an earlier run outlasts the wait for its credential. */
	for (size_t i = world.happening_count; i--;)
		if ((world.happenings[i].job == job) &&
		    (world.happenings[i].kind != SUSPEND_ARRIVES) &&
		    (job->slurm.nodes & BIT(world.happenings[i].node)))
			world.happenings[i] =
				world.happenings[--world.happening_count];

	job->runs++;
	FOR_EACH_NODE(node, job->slurm.nodes) {
		if (job->on[node].tasks == WORKING)
			FAIL("job %u starts twice on n%d", job->id, node);
		job->on[node] = (struct presence){ WORKING, job->runs,
						   .is_unsaved = true };
	}
	job->slurm.launched = true;
	job->slurm.started_at = job->launched_at = world.now;
	job->execs_at = world.now + (one_in(4) ? random_below(50) : 0);
}

/* Slurm kills what it does not have on the node. */
extern void nodes_register(int node)
{
	if (world.nodes[node].must_register && !world.nodes[node].is_down) {
		world.nodes[node].must_register = false;
		world.wants_schedule = true;
	}
	FOR_EACH(job, world.jobs)
		if (!is_active(job) || !(job->slurm.nodes & BIT(node)))
			job->on[node].tasks = ABSENT;
}

static unsigned _step_answer(const struct job *job, int node,
			     bool looks_for_launch)
{
	const struct presence *on = &job->on[node];
	const struct holder *holder = plugin_holder(job);

	if (world.nodes[node].is_cut_off)
		return SEEN_UNREACHABLE;
	if ((on->tasks == ABSENT) && job->slurm.launched &&
	    (node == batch_host(job)))
		return SEEN_UNSTARTED | (looks_for_launch ? SEEN_NO_LAUNCH : 0);
	if (on->tasks == ABSENT)
		return 0;
	if (job->slurm.launched && (world.now < job->execs_at))
		return SEEN_UNSTARTED;
	if ((on->tasks == WORKING) && !on->stop_missed)
		return SEEN_RUNNING;
	if (on->hook_failed && !on->stop_missed)
		return SEEN_STOPPED | SEEN_HOOK_FAILED;
	if (holder && (job->execs_at > job->launched_at) &&
	    (job->launched_at >= holder->process.steps_seen_at))
		return SEEN_STOPPED | SEEN_UNPROVEN;
	return SEEN_STOPPED;
}

static unsigned _answer(const struct happening *question)
{
	const struct job *job = plugin_job(question->job_id);
	unsigned seen = 0;

	if (question->question == EFFECT_ASK_NODE) {
		if (world.nodes[question->node].is_cut_off)
			return SEEN_UNREACHABLE;
		return (job && (job->on[question->node].tasks != ABSENT)) ?
			       SEEN_RUNNING :
			       0;
	}
	FOR_EACH_NODE(node, job ? job->slurm.nodes : 0)
		seen |= _step_answer(job, node, question->looks_for_launch);
	return seen;
}

static int64_t _server_free(bool of_gres)
{
	return max64(0, (of_gres ? (2 * POOL_SIZE) : POOL_SIZE) -
				server_in_use(of_gres));
}

static void _end_hook(const struct happening *run)
{
	struct hook_result result = {
		.job_id = run->job_id,
		.request_id = run->request_id,
		.resource = world.pools[run->is_for_gres].resource,
		.server_free = _server_free(run->is_for_gres),
		.note = "handle 7",
	};

	if (!world.is_calm && one_in(6))
		result.outcome = one_in(2) ? HOOK_SAID_NO : HOOK_BROKE;
	answers_from_hook(&world.ledger, &result);
}

static void _all_have_registered(void)
{
	/* A limit: a lost start on a silent node is not seen. */
	FOR_EACH(job, world.jobs)
		FOR_EACH_NODE(node, ALL_NODES)
			if (job->on[node].is_stray)
				job->on[node] = (struct presence){ ABSENT };
	FOR_EACH_NODE(node, ALL_NODES)
		if (!world.nodes[node].is_cut_off)
			nodes_register(node);
	for (size_t i = 0; i < world.happening_count; i++)
		if (world.happenings[i].kind == ALL_HAVE_REGISTERED)
			return;
	world.all_have_registered = true;
}

static void _deliver(enum happening_kind kind, struct job *job, int node)
{
	struct presence *on = &job->on[node];

	if (kind == KILL_ARRIVES) {
		if (job->slurm.state != COMPLETING)
			return;
		on->tasks = on->kill_missed ? on->tasks : ABSENT;
		slurm_node_is_done(job, node);
	} else if ((kind == ABORT_ARRIVES) || (on->tasks == ABSENT)) {
		on->tasks = ABSENT;
	} else if (kind == RESUME_ARRIVES) {
		on->tasks = WORKING;
		on->stop_missed = on->hook_failed = false;
		on->swap = SWAP_NOT_ASKED;
		on->swapped = 0;
	} else if ((world.now < job->execs_at) || on->stop_missed) {
		on->stop_missed = true;
		world.tally.missed_stops++;
	} else {
		on->hook_failed |=
			(on->tasks == WORKING) && !world.is_calm && one_in(24);
		on->tasks = STOPPED;
	}
	SAY("job %u on n%d is %s", job->id, node,
	    (const char *[]){ "absent", "working", "stopped" }[on->tasks]);
}

static void _happen(struct happening *happening)
{
	switch (happening->kind) {
	case QUESTION_ARRIVES:
		if (happening->question == EFFECT_ASK_SERVER) {
			happening->answer = server_answer();
			happening->kind = SERVER_ANSWERS;
		} else {
			happening->seen = _answer(happening);
			if (happening->question == EFFECT_ASK_STEPS)
				memory_answer(happening);
			happening->kind = ANSWER_ARRIVES;
		}
		_add(*happening, _delay());
		return;
	case ANSWER_ARRIVES:
		plugin_read_facts();
		if (happening->question == EFFECT_ASK_STEPS)
			memory_deliver(happening);
		if (happening->question == EFFECT_ASK_NODE)
			answers_from_node(&world.ledger, happening->job_id,
					  happening->request_id,
					  happening->seen);
		else
			answers_from_steps(&world.ledger, happening->job_id,
					   happening->request_id,
					   happening->seen);
		break;
	case SERVER_ANSWERS:
		plugin_read_facts();
		server_deliver(happening);
		break;
	case HOOK_ENDS:
		plugin_read_facts();
		_end_hook(happening);
		break;
	case ALL_HAVE_REGISTERED:
		_all_have_registered();
		break;
	default:
		if (world.nodes[happening->node].is_cut_off)
			return;
		if (happening->kind == NODE_REGISTERS)
			nodes_register(happening->node);
		else
			_deliver(happening->kind, happening->job,
				 happening->node);
		return;
	}
	/* The worker takes a reply at the start of a pass. */
	plugin_pass();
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
		world.now = max64(world.now, at);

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
		promises_check_tokens();
	}
	world.now = end;
}
