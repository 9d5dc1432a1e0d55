/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "world.h"

static struct job *_job(uint32_t id)
{
	return id ? &world.jobs[id - 1] : NULL;
}

extern struct holder *plugin_holder(const struct job *job)
{
	return ledger_find(&world.ledger, job->id);
}

extern size_t plugin_shares(const struct job *job, struct token_alloc *allocs)
{
	size_t count = 0;

	for (int pool = 0; pool < POOLS; pool++)
		if (job->tokens[pool])
			allocs[count++] = (struct token_alloc){
				.pool = world.pools[pool],
				.count = job->tokens[pool],
				.total = POOL_SIZE,
				.free = POOL_SIZE - slurm_used(pool),
			};
	return count;
}

extern struct holder *plugin_add_holder(const struct job *job)
{
	struct token_alloc *allocs = mem_zeroed(POOLS, sizeof(*allocs));

	return ledger_add(&world.ledger, job->id, allocs,
			  plugin_shares(job, allocs));
}

static enum cores _cores(const struct job *job)
{
	enum cores cores = CORES_FREE;

	FOR_EACH(other, world.jobs) {
		if ((other->cores != job->cores) || (other->rank <= job->rank))
			continue;
		if (other->slurm.state == COMPLETING)
			cores = max64(cores, CORES_CLEARING);
		else if ((other->slurm.state == RUNNING) ||
			 ((other->slurm.state == SUSPENDED) &&
			  plugin_holder(other) &&
			  (plugin_holder(other)->saved.phase ==
			   PHASE_REACQUIRING)))
			cores = CORES_TAKEN;
	}
	return cores;
}

static enum job_status _status(const struct job *job)
{
	if (job->slurm.state == COMPLETING)
		return STATUS_COMPLETING;
	if (!is_active(job))
		return STATUS_GONE;
	return (job->slurm.state == RUNNING) ? STATUS_RUNNING :
					       STATUS_SUSPENDED;
}

extern void plugin_read_facts(void)
{
	int64_t used[POOLS];

	world.ledger.now = world.now;
	for (int pool = 0; pool < POOLS; pool++)
		used[pool] = slurm_used(pool);
	for (size_t i = 0; i < world.ledger.holder_count; i++) {
		struct holder *holder = world.ledger.holders[i];
		const struct job *job = _job(holder->job_id);
		const struct job *outranker = slurm_outranker(job);

		holder->info = (struct holder_info){
			.status = _status(job),
			.rank = job->rank,
			.cpus = 1,
			.priority_is_zero = job->slurm.priority_is_zero,
			.requeueable = job->requeueable,
			.was_requeued = job->runs > 1,
			.node_is_down = job->node_is_down,
			.cores = _cores(job),
			.outranked_by = outranker ? outranker->id : 0,
		};
		for (size_t j = 0; j < holder->alloc_count; j++)
			holder->allocs[j].free =
				POOL_SIZE -
				used[holder->allocs[j].pool.node + 1];
	}
}

extern void plugin_keep_books(void)
{
	struct effect effect;

	while (effect_take(&world.ledger.bookkeeping, &effect)) {
		struct job *job = _job(effect.job_id);
		struct holder *holder = plugin_holder(job);

		if ((effect.kind == EFFECT_CHARGE) ||
		    (effect.kind == EFFECT_UNCHARGE)) {
			CHECK(job->charged != (effect.kind == EFFECT_CHARGE));
			job->charged = effect.kind == EFFECT_CHARGE;
		} else if (effect.kind == EFFECT_SAVE) {
			job->slurm.has_record = holder->has_record;
			job->slurm.saved = holder->has_record ?
						   holder->saved :
						   (struct saved_state){ 0 };
		} else if (effect.kind == EFFECT_EVENT) {
			SAY("job %u is %s (event %d, %s)", job->id,
			    phase_names[effect.phase], effect.event,
			    shown(cause_names[effect.cause]));
			world.events[effect.event]++;
		} else if ((effect.kind == EFFECT_HOLD) ||
			   (effect.kind == EFFECT_ADOPT)) {
			job->slurm.launched = effect.kind == EFFECT_ADOPT;
		} else if (effect.kind == EFFECT_UNHOLD_PRIORITY) {
			job->slurm.priority_is_zero = false;
		}
	}
}

static void _act(const struct effect *effect, struct job *job)
{
	switch (effect->kind) {
	case EFFECT_SUSPEND:
		slurm_suspend(job, false);
		break;
	case EFFECT_RESUME:
		if (plugin_holder(job)->resuming)
			slurm_resume(job, false);
		break;
	case EFFECT_REQUEUE:
	case EFFECT_CANCEL:
		slurm_end(job, ENDING_KILLED, effect->kind == EFFECT_REQUEUE);
		break;
	case EFFECT_LEAVE_GANG:
	case EFFECT_JOIN_GANG:
		job->in_gang = effect->kind == EFFECT_JOIN_GANG;
		job->gang_suspended_it = job->slurm.state == SUSPENDED;
		slurm_run_gang();
		break;
	case EFFECT_REDO_STOP:
		nodes_expect(RESUME_ARRIVES, job, NULL);
		break;
	case EFFECT_ASK_NODES:
	case EFFECT_ASK_FOR_REMAINS:
		nodes_expect(QUESTION_ARRIVES, job, effect);
		break;
	case EFFECT_TELL_NODES:
		nodes_expect((job->slurm.state == SUSPENDED) ? SUSPEND_ARRIVES :
							       RESUME_ARRIVES,
			     job, NULL);
		break;
	case EFFECT_REQUEST_REGISTRATION:
		if (!job->is_cut_off && job->slurm.launched &&
		    (job->processes == ABSENT))
			slurm_end(job, ENDING_KILLED, job->requeueable);
		break;
	case EFFECT_RUN_HOOK:
		nodes_expect(HOOK_ENDS, job, effect);
		break;
	case EFFECT_SCHEDULE:
		world.wants_schedule = true;
		break;
	default:
		break;
	}
}

static void _flush_actions(void)
{
	struct effect_queue *actions = &world.ledger.actions;
	struct effect effect;

	plugin_keep_books();
	for (size_t i = actions->taken; i < actions->count; i++) {
		struct job *job = _job(actions->effects[i].job_id);

		if (actions->effects[i].kind == EFFECT_LAUNCH) {
			CHECK((job->slurm.state == RUNNING) &&
			      (job->processes == ABSENT));
			job->slurm.launched = true;
			nodes_launch(job);
		}
	}
	while (effect_take(actions, &effect)) {
		_act(&effect, _job(effect.job_id));
		plugin_keep_books();
	}
}

extern void plugin_pass(void)
{
	_flush_actions();
	plugin_read_facts();
	handover_advance(&world.ledger);
	_flush_actions();
}
