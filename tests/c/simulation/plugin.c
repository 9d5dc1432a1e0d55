/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/answers.h"
#include "core/handover/pass.h"
#include "core/handover/restore.h"
#include "core/handover/resume.h"
#include "core/state/job_record.h"
#include "core/verify/unconfirmed.h"
#include "world.h"

const char *const node_names[NODES] = { "n0", "n1", "n2", "n3" };

static const char *const report_names[REPORT_COUNT] = {
	"killed early", "down",	   "silent",	"clear",
	"rebooted",	"deleted", "forgotten", "given up",
};

static int _node(const char *name)
{
	return name[1] - '0';
}

extern struct job *plugin_job(uint32_t job_id)
{
	struct job *job = &world.jobs[(job_id + JOBS - 1) % JOBS];

	return (job->id == job_id) ? job : NULL;
}

extern struct holder *plugin_holder(const struct job *job)
{
	return ledger_find(&world.ledger, job->id);
}

extern struct token_list plugin_tokens(const int64_t *counts,
				       struct tokens *room)
{
	struct token_list list = { room, 0 };

	for (int pool = 0; pool < POOLS; pool++)
		if (counts[pool])
			room[list.count++] = (struct tokens){
				world.pools[pool], counts[pool], POOL_SIZE,
				.free = POOL_SIZE - slurm_used(pool)
			};
	return list;
}

extern struct token_list plugin_limits(const struct job *job)
{
	struct tokens limit = { { world.pools[0].resource, ANY_NODE - 1, 1 },
				job->tokens[0],
				LIMIT,
				.free = LIMIT - slurm_used_of_limit() };
	struct token_list list = { 0 };

	if (job->is_limited && limit.count)
		APPEND(list.items, list.count, limit);
	return list;
}

extern struct holder *plugin_add_holder(const struct job *job)
{
	struct tokens room[POOLS];
	struct token_list tokens = plugin_tokens(job->tokens, room);

	return ledger_add(&world.ledger, job->id, &tokens);
}

extern struct node_status plugin_node_status(const char *name, uint32_t job_id)
{
	const struct node *node = &world.nodes[_node(name)];
	const struct job *job = plugin_job(job_id);

	return (struct node_status){
		.index = _node(name),
		.is_down = node->is_down || node->is_cut_off,
		.has_job = job && is_active(job) &&
			   (job->slurm.nodes & BIT(_node(name))),
		.has_registered =
			!node->is_cut_off && world.all_have_registered,
		.booted_at = node->booted_at,
		.forgotten_at = node->forgotten_at,
	};
}

extern void plugin_note_steps(struct holder *holder)
{
	unconfirmed_add_step(&world.ledger, holder, (struct step_ref){ 0 });
}

extern void plugin_note_node(struct holder *holder, int node)
{
	unconfirmed_consider(&world.ledger, holder, node_names[node],
			     plugin_node_status(node_names[node], 0));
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

static void _read_job(struct holder *holder, const struct job *job)
{
	const struct job *outranker = slurm_outranker(job);
	struct holder_info info = holder->info;

	info.status = _status(job);
	if ((info.status < STATUS_COMPLETING) ||
	    (holder->saved.phase == PHASE_PENDING))
		info = (struct holder_info){
			.status = info.status,
			.restarts = job->slurm.restarts - job->slurm.requeued,
			.standing.rank = job->rank,
			.account = owners_account(job),
			.time_left = NEVER,
			.slack = NEVER,
			.is_suspendable = job->is_suspendable,
			.cpus = 1,
			.started_at = job->slurm.started_at,
			.priority_is_zero = job->slurm.priority_is_zero,
			.is_batch = true,
			.is_booting = !job->slurm.launched &&
				      (world.now < job->boots_until),
			.cores = _cores(job),
			.outranked_by = outranker ? outranker->id : 0,
			.step_count = job->slurm.steps,
			.steps_start_by =
				job->slurm.newest_step_at + SECONDS(10),
			.slurmd_started_at =
				world.nodes[batch_host(job)].slurmd_started_at,
		};

	if (info.status < STATUS_COMPLETING)
		server_read_job(holder, job);
	if ((info.status < STATUS_COMPLETING) &&
	    (holder->settings.takes_memory ||
	     holder_has_memory_at_stake(holder)))
		memory_set(&holder->memory, memory_on(job, job->slurm.nodes));
	if ((info.status == STATUS_GONE) && job->script_reported)
		job_end_script_reported(holder);
	if ((info.status >= STATUS_COMPLETING) &&
	    (holder->saved.phase == PHASE_ENDED))
		FOR_EACH_NODE(node, job->slurm.nodes)
			if ((info.status == STATUS_GONE) ||
			    world.nodes[node].is_down)
				plugin_note_node(holder, node);
	answers_from_slurm(&world.ledger, holder, &info);
}

extern void plugin_read_facts(void)
{
	ledger_set_time(&world.ledger, world.now);
	for (size_t i = 0; i < world.ledger.holder_count; i++) {
		struct holder *holder = world.ledger.holders[i];
		struct holder_info info;

		if (holder->info.status != STATUS_GONE) {
			_read_job(holder, plugin_job(holder->job_id));
		} else {
			info = holder->info;
			answers_from_slurm(&world.ledger, holder, &info);
		}
		for (size_t j = 0; j < holder->process.node_count; j++)
			unconfirmed_set_status(
				holder, j,
				plugin_node_status(
					holder->process.nodes[j].name,
					holder->job_id));
	}
	plugin_keep_books();
	FOR_EACH(job, world.jobs) {
		struct token_list limits;

		if (!job->is_limited || !is_active(job) || !plugin_holder(job))
			continue;
		limits = plugin_limits(job);
		ledger_set_limits(&world.ledger, plugin_holder(job), &limits);
		free(limits.items);
	}
	for (int pool = 0; pool < POOLS; pool++)
		usage_set_counts(&world.ledger.pools,
				 &(struct tokens){ world.pools[pool], 0,
						   POOL_SIZE,
						   .free = POOL_SIZE -
							   slurm_used(pool) });
}

static void _take_report(const struct effect *effect, struct job *job)
{
	SAY("job %u on %s: %s", effect->job_id, effect->node,
	    report_names[effect->report]);
	world.tally.reports[effect->report]++;
	if (effect->report != REPORT_DELAY_IS_OVER)
		return;
	/* A site that sets DownNodeDelay vouches that the node is dead by then.
	 */
	FOR_EACH(each, world.jobs)
		if (((each == job) || !effect->job_id) &&
		    !(is_active(each) &&
		      (each->slurm.nodes & BIT(_node(effect->node)))))
			each->on[_node(effect->node)].tasks = ABSENT;
}

static void _take_event(const struct effect *effect, struct job *job)
{
	SAY("job %u is %s (event %d, %s)", job->id, phase_names[effect->phase],
	    effect->event, shown(cause_names[effect->cause]));
	world.tally.events[effect->event]++;
	world.tally.reclaims += (effect->event == EVENT_DRAIN) &&
				(effect->cause == CAUSE_RECLAIMED);
	world.tally.for_owners += (effect->event == EVENT_DRAIN) &&
				  (effect->cause == CAUSE_OWNER);
	world.tally.for_headroom += (effect->event == EVENT_DRAIN) &&
				    (effect->cause == CAUSE_HEADROOM);
	world.tally.waits_for_server += (effect->event == EVENT_WAIT) &&
					(effect->cause == CAUSE_SERVER) &&
					world.server.has_outsiders;
	if ((effect->event == EVENT_DRAIN) &&
	    (effect->cause == CAUSE_RECLAIMED))
		promises_check_turns(job, plugin_job(effect->other));
	world.tally.retries += (effect->event == EVENT_REACQUIRE) &&
			       (effect->cause == CAUSE_BACKOFF);
	world.tally.waits_for_memory += (effect->event == EVENT_WAIT) &&
					(effect->cause == CAUSE_MEMORY);
	world.tally.waits_for_limit += effect->cause == CAUSE_LIMIT;
	if (effect->event == EVENT_RESUME)
		job->slurm.by_hand = job->slurm.priority_is_zero;
	if (effect->event != EVENT_REBUILD)
		world.tally.transitions[job->announced][effect->phase]++;
	job->announced = effect->phase;
}

static void _keep_book(const struct effect *effect, struct job *job)
{
	switch (effect->kind) {
	case EFFECT_CHARGE:
	case EFFECT_UNCHARGE:
		CHECK(job->charged != (effect->kind == EFFECT_CHARGE));
		job->charged = effect->kind == EFFECT_CHARGE;
		*(job->charged ? &job->slurm.charged_at : &job->slurm.lent_at) =
			world.now;
		break;
	case EFFECT_SAVE:
		job_record_of(&world.ledger, plugin_holder(job), &job->record);
		job->has_record = plugin_holder(job)->has_record &&
				  job->record.token_count;
		job->record_changed = true;
		break;
	case EFFECT_SAVE_STATE_FILE:
		world.state_file = world_keep(state_format(&world.ledger, 0));
		break;
	case EFFECT_EVENT:
		_take_event(effect, job);
		break;
	case EFFECT_REPORT_NODE:
		_take_report(effect, job);
		break;
	case EFFECT_REPORT_MEMORY:
		SAY("job %u's memory: %s", job->id,
		    (effect->swap == SWAP_DONE) ? "out" :
						  swap_names[effect->swap]);
		world.tally.swaps[effect->swap]++;
		break;
	case EFFECT_REPORT_KEPT:
		world.tally.kept++;
		break;
	case EFFECT_REPORT_INVARIANT:
		FAIL("job %u: %s", effect->job_id, effect->broken);
		break;
	case EFFECT_HOLD:
	case EFFECT_ADOPT:
		job->slurm.launched = effect->kind == EFFECT_ADOPT;
		break;
	case EFFECT_UNHOLD_PRIORITY:
		job->slurm.priority_is_zero = false;
		break;
	default:
		break;
	}
}

extern void plugin_keep_books(void)
{
	struct effect effect;

	job_record_save_nodes(&world.ledger);
	while (effect_take(&world.ledger.bookkeeping, &effect))
		_keep_book(&effect, plugin_job(effect.job_id));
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
		resume_attempted(plugin_holder(job));
		break;
	case EFFECT_END_LOST_JOB:
		CHECK(job->on[batch_host(job)].tasks == ABSENT);
		world.tally.lost_jobs++;
		slurm_end(job, ENDING_KILLED, job->requeueable);
		break;
	case EFFECT_REQUEUE:
		if (!job->is_never_queued_again)
			slurm_end(job, ENDING_KILLED, true);
		break;
	case EFFECT_LEAVE_GANG:
	case EFFECT_JOIN_GANG:
		job->in_gang = effect->kind == EFFECT_JOIN_GANG;
		job->gang_suspended_it = job->slurm.state == SUSPENDED;
		slurm_run_gang();
		break;
	case EFFECT_REDO_STOP:
		nodes_expect(RESUME_ARRIVES, job, job->slurm.nodes);
		break;
	case EFFECT_TELL_NODES:
		if (is_active(job))
			nodes_expect((job->slurm.state == SUSPENDED) ?
					     SUSPEND_ARRIVES :
					     RESUME_ARRIVES,
				     job, job->slurm.nodes);
		break;
	case EFFECT_ASK_STEPS:
	case EFFECT_RUN_HOOK:
	case EFFECT_ASK_SERVER:
		nodes_ask(effect, 0);
		break;
	case EFFECT_ASK_NODE:
		world.tally.past_runs +=
			effect->past_run && job && is_active(job);
		nodes_ask(effect, _node(effect->node));
		break;
	case EFFECT_ABORT_STEPS:
		if (job)
			nodes_expect(ABORT_ARRIVES, job,
				     BIT(_node(effect->node)));
		break;
	case EFFECT_REQUEST_REGISTRATION:
		nodes_expect(NODE_REGISTERS, NULL, BIT(_node(effect->node)));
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
		struct job *job = plugin_job(actions->effects[i].job_id);

		if (actions->effects[i].kind == EFFECT_LAUNCH) {
			CHECK(job->slurm.state == RUNNING);
			nodes_launch(job);
		}
	}
	while (effect_take(actions, &effect)) {
		_act(&effect, plugin_job(effect.job_id));
		plugin_keep_books();
	}
}

extern void plugin_pass(void)
{
	if (world.ledger.actions.count)
		_flush_actions();
	plugin_read_facts();
	pass_run(&world.ledger);
	if (world.ledger.recovering)
		restore_advance_recovery(&world.ledger,
					 world.all_have_registered);
	_flush_actions();
}
