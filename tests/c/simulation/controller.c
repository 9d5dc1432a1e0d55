/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/launch.h"
#include "core/handover/resume.h"
#include "core/handover/suspend.h"
#include "core/policy/verdict.h"
#include "world.h"

extern int64_t slurm_used(int pool)
{
	int64_t used = 0;

	/* GRES come back when a job ends, and licenses after its epilog. */
	FOR_EACH(job, world.jobs)
		if (job->charged &&
		    (is_active(job) ||
		     (!pool && (job->slurm.state == COMPLETING))))
			used += job->tokens[pool];
	return used;
}

extern int64_t slurm_used_of_limit(void)
{
	int64_t used = 0;

	FOR_EACH(job, world.jobs)
		if (job->is_limited && job->charged && is_active(job))
			used += job->tokens[0];
	return used;
}

extern const struct job *slurm_outranker(const struct job *job)
{
	FOR_EACH(other, world.jobs)
		if ((other->slurm.state == RUNNING) &&
		    (other->cores == job->cores) && (other->rank > job->rank))
			return other;
	return NULL;
}

extern bool slurm_has_cores_for(const struct job *job)
{
	FOR_EACH(other, world.jobs)
		if ((is_active(other) || (other->slurm.state == COMPLETING)) &&
		    (other->cores == job->cores) &&
		    ((other->rank >= job->rank) || !other->is_suspendable))
			return false;
	return true;
}

static unsigned _usable_nodes(void)
{
	unsigned nodes = 0;

	FOR_EACH_NODE(node, ALL_NODES)
		if (!world.nodes[node].is_down &&
		    !world.nodes[node].is_cut_off &&
		    !world.nodes[node].must_register &&
		    !memory_of_node(node).completing)
			nodes |= BIT(node);
	return nodes;
}

/* Those of its GRES, and others as needed; 0 if too few are in service. */
static unsigned _pick_nodes(const struct job *job, unsigned usable)
{
	unsigned nodes =
		(job->tokens[1] ? BIT(0) : 0) | (job->tokens[2] ? BIT(1) : 0);
	int count = 1 + job->is_wide, first = random_below(NODES);

	for (int i = 0; (i < NODES) && (__builtin_popcount(nodes) < count); i++)
		nodes |= usable & BIT((first + i) % NODES);
	return ((nodes & ~usable) || (__builtin_popcount(nodes) < count)) ?
		       0 :
		       nodes;
}

static void _start(struct job *job, unsigned nodes)
{
	struct saved_state earlier =
		job->has_record ? job->record.saved : (struct saved_state){ 0 };
	struct holder *holder;

	SAY("job %u is allocated nodes %x", job->id, nodes);
	world.changes++;
	job->slurm = (struct job_record){
		.state = RUNNING,
		.nodes = nodes,
		.restarts = job->slurm.restarts,
		.started_at = world.now,
		.launched = true,
	};
	job->charged = job->in_gang = true;
	job->slurm.charged_at = world.now;
	job->boots_until = (!world.is_calm && one_in(8)) ?
				   (world.now + random_below(15000)) :
				   0;
	job->gang_suspended_it = false;
	memory_note_start(job);
	holder = plugin_add_holder(job);
	plugin_read_facts();
	launch_allocated(&world.ledger, holder, &earlier);
	plugin_keep_books();
	promises_check_start(job);
	if (job->slurm.launched) {
		world.tally.transitions[PHASE_PENDING][PHASE_RUNNING]++;
		job->announced = PHASE_RUNNING;
		nodes_launch(job);
	}
	slurm_run_gang();
}

static bool _shares_cores(const struct holder *holder, void *job)
{
	return plugin_job(holder->job_id)->cores == ((struct job *) job)->cores;
}

static bool _is_among(int32_t node, void *nodes)
{
	return *(unsigned *) nodes & BIT(node);
}

static void _try_to_start(struct job *job)
{
	unsigned usable = _usable_nodes(), nodes = _pick_nodes(job, usable);
	struct taker taker = {
		.standing.rank = job->rank,
		.time_limit = NEVER,
		.slack = NEVER,
		.is_suspendable = job->is_suspendable,
		.account = owners_account(job),
		.retry_at = job->has_record ? job->record.saved.retry_at : 0,
	};
	struct token_list limits;
	struct memory_list memory;
	struct tokens room[POOLS];
	struct token_list wants = plugin_tokens(job->tokens, room);
	struct token_request request;
	struct verdict verdict;

	if (!nodes)
		return;
	for (size_t i = 0; i < wants.count; i++)
		taker.takes_memory |= wants.items[i].pool.resource->lend_memory;
	request_open(&request, &world.ledger, taker);
	memory = memory_on(job, nodes);
	request_set_memory(&request, &memory);
	free(memory.items);
	limits = plugin_limits(job);
	request_set_limits(&request, &limits);
	request_set_wants(&request, &wants);
	FOR_EACH(other, world.jobs)
		if (is_active(other) && (other->rank < job->rank))
			request_outranks(
				&request, plugin_holder(other),
				(struct rival){
					.mode = other->is_suspendable ?
							PREEMPT_SUSPEND :
							PREEMPT_OFF });
	request_add_unlisted(&request);
	verdict = request_judge(&request, &wants);
	if (request_meets_last_run(&world.ledger, job->id, job->slurm.restarts,
				   _is_among, &usable))
		verdict.refusal = CAUSE_CLAIMED;
	if (verdict.refusal) {
		request_refused(&request, verdict.refusal);
	} else if (verdict.needs_victims ?
			   !request_choose(&request, &wants, _shares_cores,
					   job) :
			   (job->is_limited &&
			    (slurm_used_of_limit() + job->tokens[0] > LIMIT))) {
		verdict.refusal = CAUSE_LIMIT;
	} else if (verdict.needs_victims) {
		launch_preempt(&request, job->id);
		plugin_keep_books();
	}
	request_close(&request);
	if (!verdict.refusal) {
		_start(job, nodes);
		plugin_read_facts();
	}
}

extern void slurm_schedule(void)
{
	world.wants_schedule = false;
	plugin_read_facts();
	for (int rank = 2; rank >= 0; rank--)
		FOR_EACH(job, world.jobs)
			if ((job->slurm.state == PENDING) &&
			    ((int) job->rank == rank) &&
			    slurm_has_cores_for(job))
				_try_to_start(job);
}

extern void slurm_suspend(struct job *job, bool by_operator)
{
	job->slurm.by_hand |= by_operator;
	if ((job->slurm.state == SUSPENDED) && by_operator)
		job->slurm.priority_is_zero = true; /* with no callback */
	if (job->slurm.state != RUNNING)
		return;

	plugin_read_facts();
	if (suspend_requested(&world.ledger, plugin_holder(job), by_operator)) {
		SAY("job %u is suspended%s", job->id,
		    by_operator ? " by hand" : "");
		job->slurm.state = SUSPENDED;
		job->slurm.priority_is_zero |= by_operator;
		job->in_gang &= !by_operator;
		nodes_expect(SUSPEND_ARRIVES, job, job->slurm.nodes);
	}
	plugin_keep_books();
}

extern void slurm_resume(struct job *job, bool by_operator)
{
	if (job->slurm.state != SUSPENDED)
		return;

	plugin_read_facts();
	if (resume_requested(&world.ledger, plugin_holder(job), by_operator) ==
	    RESUME_NOW) {
		SAY("job %u is resumed%s", job->id,
		    by_operator ? " by hand" : "");
		job->slurm.state = RUNNING;
		job->slurm.priority_is_zero = false;
		nodes_expect(RESUME_ARRIVES, job, job->slurm.nodes);
	}
	plugin_keep_books();
}

/* slurmd can take a step that is starting or stopping for gone. */
static void _miss_kills(struct job *job, enum ending ending)
{
	FOR_EACH_NODE(node, job->slurm.nodes) {
		bool is_starting = (node == batch_host(job)) &&
				   (world.now < job->execs_at) &&
				   job->slurm.launched;
		bool is_stopping =
			(job->slurm.state == SUSPENDED) && job->slurm.launched;

		job->on[node].kill_missed = (ending != ENDING_BY_ITSELF) &&
					    (job->on[node].tasks == WORKING) &&
					    (is_starting || is_stopping) &&
					    !world.is_calm && one_in(2);
		world.tally.missed_kills += job->on[node].kill_missed;
	}
}

extern void slurm_end(struct job *job, enum ending ending, bool requeue)
{
	struct holder *holder = plugin_holder(job);

	if (!is_active(job))
		return;
	SAY("job %u ends%s", job->id, requeue ? ", to be requeued" : "");
	world.changes++;
	ledger_set_time(&world.ledger, world.now);
	_miss_kills(job, ending);
	plugin_note_steps(holder);
	FOR_EACH_NODE(node, job->slurm.nodes)
		if (world.nodes[node].is_down)
			plugin_note_node(holder, node);
	job_end_begin(&world.ledger, holder, ending, NULL,
		      node_names[batch_host(job)]);

	job->script_reported =
		!requeue && !job->on[batch_host(job)].kill_missed;
	job->slurm.state = COMPLETING;
	job->slurm.completing_on = job->slurm.nodes;
	job->slurm.requeued = requeue;
	job->slurm.restarts += requeue;
	job->slurm.priority_is_zero = false;
	plugin_keep_books();
	nodes_expect(KILL_ARRIVES, job, job->slurm.nodes);
}

extern void slurm_node_is_done(struct job *job, int node)
{
	if ((job->slurm.state != COMPLETING) ||
	    (job->slurm.completing_on &= ~BIT(node)))
		return;
	job->slurm.state = job->slurm.requeued ? PENDING : DONE;
	job->charged = job->in_gang = false;
	world.wants_schedule = true;
	slurm_run_gang();
}

extern void slurm_set_node_down(int node)
{
	SAY("n%d is set DOWN", node);
	world.nodes[node].is_down = world.nodes[node].must_register = true;
	ledger_set_time(&world.ledger, world.now);
	FOR_EACH(job, world.jobs) {
		if (!(job->slurm.nodes & BIT(node)))
			continue;
		if (is_active(job) && job->no_kill &&
		    (node != batch_host(job))) {
			plugin_note_steps(plugin_holder(job));
			plugin_note_node(plugin_holder(job), node);
			job->slurm.nodes &= ~BIT(node);
			plugin_keep_books();
		} else {
			slurm_end(job, ENDING_KILLED, job->requeueable);
			slurm_node_is_done(job, node);
		}
	}
}

/* Like the real one, it never learns of a refusal. */
extern void slurm_run_gang(void)
{
	FOR_EACH(job, world.jobs) {
		bool is_shadowed = false;

		if (!job->in_gang || !is_active(job))
			continue;
		FOR_EACH(other, world.jobs)
			is_shadowed |= other->in_gang &&
				       !other->gang_suspended_it &&
				       (other->cores == job->cores) &&
				       (other->rank > job->rank);
		if (is_shadowed && !job->gang_suspended_it) {
			job->gang_suspended_it = true;
			slurm_suspend(job, false);
		} else if (!is_shadowed && job->gang_suspended_it &&
			   !job->slurm.priority_is_zero) {
			job->gang_suspended_it = false;
			slurm_resume(job, false);
		}
	}
}
