/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "world.h"

extern void steps_invent_job(struct job *job, uint32_t id)
{
	*job = (struct job){ .id = id };
	job->rank = random_below(3);
	job->cores = random_below(world.core_sets);
	job->is_wide = one_in(4);
	job->requeueable = !one_in(5);
	job->never_lets_go = one_in(10);
	job->is_never_queued_again = !job->requeueable && one_in(2);
	job->is_suspendable = !one_in(6);

	for (int pool = 0; pool < POOLS; pool++)
		job->tokens[pool] =
			one_in(4) ? random_between(1, POOL_SIZE) : 0;
	if (!one_in(4) || !(job->tokens[1] + job->tokens[2]))
		job->tokens[0] = random_between(1 + one_in(2),
						one_in(3) ? 4 : POOL_SIZE);
	if (world.has_headroom)
		job->tokens[0] = min64(job->tokens[0], POOL_SIZE - 2);
	if (world.server.has_outsiders && one_in(4))
		job->extra = min64(random_between(1, 3),
				   POOL_SIZE - 2 - job->tokens[0]) *
			     (job->tokens[0] < POOL_SIZE - 2);
	if (world.has_owners) {
		job->account = random_below(ACCOUNTS);
		/* What cannot be suspended must fit in what nobody owns. */
		job->is_suspendable |=
			(job->tokens[0] > 1) || world.server.has_outsiders;
	}
	SAY("job %u: account %d, %" PRId64 " extra", job->id, job->account,
	    job->extra);
	memory_invent_job(job);
	job->is_limited = one_in(3) && (job->tokens[0] <= LIMIT);
	job->no_kill = one_in(2) && !(job->tokens[1] + job->tokens[2]);
	SAY("job %u: rank %u%s%s%s, cores %d, tokens %" PRId64 " %" PRId64
	    " %" PRId64,
	    job->id, job->rank, job->is_suspendable ? "" : ", not suspendable",
	    job->is_limited ? ", limited" : "",
	    job->never_lets_go ? ", never lets go" : "", job->cores,
	    job->tokens[0], job->tokens[1], job->tokens[2]);
}

static bool _has_left_no_trace(const struct job *job)
{
	for (size_t i = 0; i < world.happening_count; i++)
		if (world.happenings[i].job == job)
			return false;
	return nodes_with(job, ABSENT) == ALL_NODES;
}

/* Mostly the lowest rank first, so that there is someone to preempt. */
static void _submit(void)
{
	struct job *next = NULL;

	FOR_EACH(job, world.jobs) {
		if ((job->slurm.state == DONE) &&
		    (job->on_disk.state == DONE) && !plugin_holder(job) &&
		    _has_left_no_trace(job))
			steps_invent_job(job, job->id + JOBS);
		if ((job->slurm.state == UNSUBMITTED) &&
		    _has_left_no_trace(job) &&
		    (!next || ((job->rank < next->rank) && !one_in(4))))
			next = job;
	}
	if (next) {
		next->slurm.state = PENDING;
		world.wants_schedule = true;
	}
}

extern void steps_finish(struct job *job)
{
	if (!is_active(job) || !job->slurm.launched ||
	    (job->on[batch_host(job)].tasks != WORKING) ||
	    world.nodes[batch_host(job)].is_cut_off)
		return;
	job->on[batch_host(job)].tasks = ABSENT;
	slurm_end(job, ENDING_BY_ITSELF, false);
}

extern void steps_reconnect(int node)
{
	struct node *state = &world.nodes[node];

	if (!state->is_cut_off && !state->is_down && !state->must_register)
		return;
	SAY("n%d is back", node);
	/* A limit: a node that is put back in service at once goes unseen. */
	plugin_read_facts();
	state->is_cut_off = state->is_down = false;
	state->forgotten_at = 0;
	nodes_expect(NODE_REGISTERS, NULL, BIT(node));
	FOR_EACH(job, world.jobs)
		if (job->slurm.state == COMPLETING)
			nodes_expect(KILL_ARRIVES, job,
				     job->slurm.completing_on & BIT(node));
	world.wants_schedule = true;
}

static void _power_off(int node)
{
	SAY("n%d dies", node);
	world.nodes[node].is_cut_off = true;
	FOR_EACH(job, world.jobs)
		job->on[node].tasks = ABSENT;
	slurm_set_node_down(node);
}

/* Its next start finds neither the launch nor a step. */
static void _kill_slurmd(int node)
{
	SAY("n%d's slurmd is killed", node);
	world.nodes[node].slurmd_started_at = world.now;
	FOR_EACH(job, world.jobs) {
		if (!is_active(job) || !job->slurm.launched ||
		    (batch_host(job) != node) ||
		    (world.now > job->launched_at + 200) ||
		    plugin_holder(job)->process.steps_seen_at)
			continue;
		FOR_EACH_NODE(each, job->slurm.nodes)
			job->on[each].tasks = ABSENT;
		/* Nobody notices before a handover asks; see the guarantees. */
		slurm_suspend(job, true);
	}
}

static void _disturb_node(int node)
{
	struct node *state = &world.nodes[node];
	int dice = random_below(12);

	if (dice < 6) {
		SAY("n%d is cut off", node);
		state->is_cut_off = true;
		if (dice < 3)
			slurm_set_node_down(node);
	} else if (dice < 7) {
		slurm_set_node_down(node);
	} else if (dice < 8) {
		SAY("n%d is resumed, heard or not", node);
		plugin_read_facts();
		state->is_down = false;
		state->forgotten_at = 0;
		nodes_expect(NODE_REGISTERS, NULL, BIT(node));
	} else if (dice < 9) {
		_power_off(node);
		state->forgotten_at = world.now;
	} else if (dice < 10) {
		_power_off(node);
		state->booted_at = state->slurmd_started_at = world.now;
		steps_reconnect(node);
	} else {
		_kill_slurmd(node);
	}
}

static void _start_a_step(struct job *job)
{
	if ((job->slurm.state != RUNNING) || !job->slurm.launched)
		return;
	job->slurm.steps++;
	job->slurm.newest_step_at = world.now;
}

extern void steps_take_one(void)
{
	struct job *job = &world.jobs[random_below(JOBS)];
	int dice = random_below(30);

	world.tally.steps++;
	world.changes++;
	if (dice < 9) {
		_submit();
	} else if (dice < 13) {
		steps_finish(job);
	} else if (dice < 15) {
		slurm_end(job, ENDING_KILLED, job->requeueable && one_in(2));
	} else if (dice < 17) {
		slurm_suspend(job, true);
		slurm_run_gang();
	} else if (dice < 20) {
		slurm_resume(job, true);
	} else if (dice < 21) {
		_start_a_step(job);
		server_move_desktops();
	} else if (dice < 23) {
		_disturb_node(random_below(NODES));
	} else if (dice < 26) {
		steps_reconnect(random_below(NODES));
	} else if (dice < 29) {
		restart_save();
	} else {
		restart_controller(one_in(2));
	}
	promises_check_tokens();
	nodes_pass_time(one_in(3) ? random_below(3) :
				    random_below(one_in(8) ? 4000 : 100));
}
