/* SPDX-License-Identifier: GPL-2.0-or-later */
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

extern const struct job *slurm_outranker(const struct job *job)
{
	FOR_EACH(other, world.jobs)
		if ((other->slurm.state == RUNNING) &&
		    (other->cores == job->cores) && (other->rank > job->rank))
			return other;
	return NULL;
}

/* Through text, as a real restart does. */
static void _restore(struct job *job)
{
	struct record record = { .saved = job->slurm.saved };
	struct holder *holder = plugin_add_holder(job);
	char *comment = NULL;

	if (job->slurm.has_record) {
		holder->saved = job->slurm.saved;
		holder_to_record(holder, &record);
		holder->saved = (struct saved_state){ 0 };
		comment = record_replace(NULL, &record);
		CHECK_NUMBER(record_parse(comment, &record), RECORD_FOUND);
	}
	plugin_read_facts();
	handover_restore(&world.ledger, holder, comment ? &record : NULL);
	job->charged = holder->charged;
	free(comment);
}

extern void slurm_start_controller(bool after_crash)
{
	static const int gres_nodes[POOLS] = { ANY_NODE, 0, 1 };
	struct conf_error error;
	struct config config;
	bool was_recovering = world.ledger.recovering;

	SAY("controller starts%s", after_crash ? " after a crash" : "");
	CHECK(config_parse(&config, world.config, strlen(world.config),
			   &error));
	ledger_free(&world.ledger);
	ledger_init(&world.ledger, &config);
	world.ledger.now = world.now;
	world.ledger.looks_at_starts = one_in(2);
	for (int pool = 0; pool < POOLS; pool++)
		world.pools[pool] =
			(struct pool){ world.ledger.config.resources[pool > 0],
				       gres_nodes[pool], 0 };

	FOR_EACH(job, world.jobs) {
		if (after_crash)
			job->slurm = job->on_disk;
		/* A limit: a stop that missed its task can be lost in a crash.
		 */
		if (after_crash && (job->processes != ABSENT)) {
			job->execs_at = job->launched_at;
			job->processes =
				job->stop_missed ? STOPPED : job->processes;
			job->stop_missed = false;
		}
		job->on_disk = job->slurm;
		/* A limit: the wait for a DOWN node is not saved. */
		if (job->node_is_down)
			job->processes = ABSENT;
		job->node_is_down = false;
		job->in_gang = is_active(job) && !job->slurm.priority_is_zero;
		job->gang_suspended_it =
			false; /* its attempt to resume was refused */
		job->charged = false;
	}
	FOR_EACH(job, world.jobs) {
		/* Gang scheduling starts before the ledger is there. */
		if ((job->slurm.state == RUNNING) && job->slurm.launched &&
		    slurm_outranker(job)) {
			job->slurm.state = SUSPENDED;
			job->gang_suspended_it = true;
			nodes_expect(SUSPEND_ARRIVES, job, NULL);
		}
		if (job->slurm.state == COMPLETING)
			nodes_expect(EPILOG_ENDS, job, NULL);
		if (is_active(job) || (job->slurm.state == COMPLETING))
			_restore(job);
		if (job->slurm.state == SUSPENDED)
			plugin_holder(job)->rejoin_gang = true;
	}
	plugin_keep_books();
	if ((world.ledger.recovering = after_crash || was_recovering))
		nodes_expect(NODES_REGISTER, NULL, NULL);
	world.wants_schedule = true;
}

static bool _has_cores_for(const struct job *job)
{
	FOR_EACH(other, world.jobs)
		if ((is_active(other) || (other->slurm.state == COMPLETING)) &&
		    (other->cores == job->cores) && (other->rank >= job->rank))
			return false;
	return true;
}

static void _start(struct job *job)
{
	struct saved_state earlier = job->slurm.saved;
	struct holder *holder;

	SAY("job %u is allocated", job->id);
	job->slurm = (struct saved){ .state = RUNNING, .launched = true };
	job->runs++;
	job->charged = job->in_gang = true;
	job->gang_suspended_it = false;
	holder = plugin_add_holder(job);
	plugin_read_facts();
	handover_started(&world.ledger, holder, &earlier);
	plugin_keep_books();
	if (job->slurm.launched)
		nodes_launch(job);
	slurm_run_gang();
}

static void _try_to_start(struct job *job)
{
	struct token_alloc wants[POOLS];
	size_t count = plugin_shares(job, wants);
	msec_t retry_at = job->slurm.saved.retry_at;
	struct verdict verdict;
	struct token_request request;

	plugin_read_facts();
	request_open(&request, &world.ledger, retry_at);
	FOR_EACH(other, world.jobs)
		if (is_active(other) && (other->rank < job->rank))
			request_outranks(&request, plugin_holder(other), true,
					 false);
	verdict = request_judge(&request, wants, count);
	if (verdict.refusal) {
		request_refused(&request, verdict.refusal, retry_at);
	} else if (verdict.needs_victims) {
		for (size_t i = 0; i < request.candidate_count; i++)
			request.candidates[i].loses_cores =
				world.jobs[request.candidates[i]
						   .holder->job_id -
					   1]
					.cores == job->cores;
		request_choose(&request, wants, count);
		handover_preempt(&request, job->id);
		plugin_keep_books();
	}
	request_close(&request);
	if (!verdict.refusal)
		_start(job);
}

extern void slurm_schedule(void)
{
	world.wants_schedule = false;
	for (int rank = 2; rank >= 0; rank--)
		FOR_EACH(job, world.jobs)
			if ((job->slurm.state == PENDING) &&
			    ((int) job->rank == rank) && !job->is_cut_off &&
			    _has_cores_for(job))
				_try_to_start(job);
}

extern void slurm_suspend(struct job *job, bool by_operator)
{
	if ((job->slurm.state == SUSPENDED) && by_operator)
		job->slurm.priority_is_zero = true; /* with no callback */
	if (job->slurm.state != RUNNING)
		return;

	plugin_read_facts();
	if (handover_suspending(&world.ledger, plugin_holder(job),
				by_operator)) {
		SAY("job %u is suspended%s", job->id,
		    by_operator ? " by hand" : "");
		job->slurm.state = SUSPENDED;
		job->slurm.priority_is_zero |= by_operator;
		job->in_gang &= !by_operator;
		nodes_expect(SUSPEND_ARRIVES, job, NULL);
	}
	plugin_keep_books();
}

extern void slurm_resume(struct job *job, bool by_operator)
{
	if (job->slurm.state != SUSPENDED)
		return;

	plugin_read_facts();
	if (handover_resuming(&world.ledger, plugin_holder(job), by_operator) ==
	    RESUME_NOW) {
		SAY("job %u is resumed%s", job->id,
		    by_operator ? " by hand" : "");
		job->slurm.state = RUNNING;
		job->slurm.priority_is_zero = false;
		nodes_expect(RESUME_ARRIVES, job, NULL);
	}
	plugin_keep_books();
}

extern void slurm_end(struct job *job, enum ending ending, bool requeue)
{
	if (!is_active(job))
		return;
	SAY("job %u ends%s", job->id, requeue ? ", to be requeued" : "");
	handover_ended(&world.ledger, plugin_holder(job), ending);
	job->slurm.state = COMPLETING;
	job->slurm.requeued = requeue;
	job->slurm.priority_is_zero = false;
	if (ending == ENDING_BY_ITSELF)
		job->processes = ABSENT;
	plugin_keep_books();
	nodes_expect(EPILOG_ENDS, job, NULL);
}

extern void slurm_clean_up(struct job *job)
{
	job->slurm.state = job->slurm.requeued ? PENDING : DONE;
	job->processes = ABSENT;
	job->charged = job->in_gang = false;
	world.wants_schedule = true;
	slurm_run_gang();
}

extern void slurm_set_node_down(struct job *job)
{
	enum processes processes = job->processes;

	/* The model has no nodes on which GRES could be out of use. */
	if (job->tokens[1] || job->tokens[2] ||
	    (!is_active(job) && (job->slurm.state != COMPLETING)))
		return;
	SAY("job %u's node is set DOWN", job->id);
	slurm_end(job, ENDING_KILLED, job->requeueable);
	job->node_is_down = true;
	slurm_clean_up(job);
	job->processes = processes;
	world.orphans += processes == WORKING;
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
