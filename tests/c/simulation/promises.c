/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "world.h"

/* Every run that works anywhere has the license, and a node's GRES there. */
static void _add_use(const struct job *job, int64_t *in_use)
{
	FOR_EACH_NODE(node, ALL_NODES) {
		bool is_first = true;

		if (job->on[node].tasks != WORKING)
			continue;
		for (int earlier = 0; earlier < node; earlier++)
			is_first &= (job->on[earlier].tasks != WORKING) ||
				    (job->on[earlier].run != job->on[node].run);
		in_use[0] += is_first ? job->tokens[0] : 0;
		if (node + 1 < POOLS)
			in_use[node + 1] += job->tokens[node + 1];
	}
}

extern void promises_check_tokens(void)
{
	int64_t in_use[POOLS] = { 0 };

	FOR_EACH(job, world.jobs)
		_add_use(job, in_use);
	for (int pool = 0; pool < POOLS; pool++)
		if ((in_use[pool] > POOL_SIZE) ||
		    (slurm_used(pool) > POOL_SIZE))
			FAIL("over-granted in pool %d: %" PRId64
			     " in use, %" PRId64 " charged",
			     pool, in_use[pool], slurm_used(pool));
	memory_check();
	if (slurm_used_of_limit() > LIMIT)
		FAIL("over the limit");
	/* Nobody runs on tokens that a stopped solver still has. */
	if (world.server.counts[0] && !world.server.is_faulty &&
	    !world.server.has_outsiders && !world.pools[0].resource->proceed &&
	    (server_in_use(false) > POOL_SIZE))
		FAIL("a solver is refused: %" PRId64 " wanted",
		     server_in_use(false));
}

extern void promises_check_turns(struct job *job, const struct job *lender)
{
	/* A job that is found running drains again, for a lender that may be
	 * gone. */
	if (!lender)
		return;
	if ((lender->taken_by == job->id) &&
	    (lender->taken_in == world.changes))
		FAIL("jobs %u and %u suspend each other in turn", job->id,
		     lender->id);
	job->taken_by = lender->id;
	job->taken_in = world.changes;
}

static bool _is_victim(const struct job *job)
{
	return (job->slurm.state == SUSPENDED) && job->slurm.launched &&
	       !job->charged;
}

static bool _is_displaced(const struct job *job)
{
	return slurm_outranker(job) || memory_keeps_waiting(job);
}

static bool _came_after(const struct job *job, const struct job *victim)
{
	return is_active(job) && job->charged && (job->rank <= victim->rank) &&
	       (job->slurm.charged_at > victim->slurm.lent_at);
}

extern void promises_check_start(const struct job *job)
{
	FOR_EACH(victim, world.jobs) {
		if (job->is_suspendable || world.has_owners ||
		    !_is_victim(victim) || victim->slurm.by_hand ||
		    !_came_after(job, victim))
			continue;
		for (int pool = 0; pool < POOLS; pool++)
			if (job->tokens[pool] + victim->tokens[pool] >
			    POOL_SIZE)
				FAIL("job %u will park job %u", job->id,
				     victim->id);
	}
}

/* A restart knows times to the second, so ages that are closer are a tie. */
static bool _is_borrower(const struct job *job, const struct job *victim)
{
	return _came_after(job, victim) && job->is_suspendable &&
	       !job->never_lets_go &&
	       (plugin_holder(job)->saved.spared_until <= world.now) &&
	       ((job->rank < victim->rank) ||
		(job->slurm.started_at >
		 victim->slurm.started_at + SECONDS(1)));
}

/* An equal that has waited longer may keep it waiting for a higher rank. */
static bool _waits_its_turn(const struct job *victim)
{
	bool has_equal = false, is_outranked = false;

	FOR_EACH(job, world.jobs) {
		has_equal |= _is_borrower(job, victim) &&
			     (job->rank == victim->rank) && job->slurm.lent_at;
		is_outranked |= is_active(job) && job->charged &&
				(job->rank > victim->rank);
	}
	return has_equal && is_outranked;
}

/* Its share goes before ranks, and shrinks with outside use. */
static bool _owner_is_parked(const struct job *job)
{
	bool could_run = (job->slurm.state == PENDING) ?
				 (slurm_has_cores_for(job) && !job->memory) :
				 (_is_victim(job) && !_is_displaced(job));

	return could_run && owners_is_kept_waiting(job);
}

/* Whether it waits for nothing but jobs that it could suspend. */
static bool _is_parked(const struct job *victim)
{
	int64_t used[POOLS], used_of_limit = slurm_used_of_limit();

	if (!_is_victim(victim) || _is_displaced(victim) ||
	    _waits_its_turn(victim))
		return false;
	for (int pool = 0; pool < POOLS; pool++)
		used[pool] = slurm_used(pool) + victim->tokens[pool];
	FOR_EACH(job, world.jobs) {
		/* It stays off the tokens of a victim that goes before it. */
		if (!victim->is_suspendable && (job != victim) &&
		    _is_victim(job))
			return false;
		if (!_is_borrower(job, victim))
			continue;
		for (int pool = 0; pool < POOLS; pool++)
			used[pool] -= job->tokens[pool];
		used_of_limit -= job->is_limited ? job->tokens[0] : 0;
	}
	for (int pool = 0; pool < POOLS; pool++)
		if (used[pool] > POOL_SIZE)
			return false;
	return !victim->is_limited ||
	       (used_of_limit + victim->tokens[0] <= LIMIT);
}

static bool _could_run(const struct job *job)
{
	for (int pool = 0; pool < POOLS; pool++)
		if (!job->charged &&
		    (slurm_used(pool) + job->tokens[pool] > POOL_SIZE))
			return false;
	if (job->is_limited && !job->charged &&
	    (slurm_used_of_limit() + job->tokens[0] > LIMIT))
		return false;
	return !_is_displaced(job);
}

/* It may have its checkout, so nobody gets its tokens before it has resumed. */
static bool _node_hook_failed(const struct job *job)
{
	return (job->slurm.state == SUSPENDED) &&
	       (plugin_holder(job)->saved.phase == PHASE_DRAINING) &&
	       plugin_holder(job)->process.hook_failed;
}

/* Whether Slurm's state, the phase and the tasks agree. */
static bool _has_settled(const struct job *job, bool server_is_short)
{
	enum phase phase;

	if (!is_active(job))
		return job->slurm.state != COMPLETING;
	phase = plugin_holder(job)->saved.phase;
	if (job->slurm.state == SUSPENDED)
		return !nodes_with(job, WORKING) && !job->charged &&
		       ((phase != PHASE_DRAINING) || _node_hook_failed(job) ||
			(server_is_short &&
			 holder_awaits_answer(plugin_holder(job))));
	if (phase == PHASE_HOLDING)
		return server_is_short;
	return (job->on[batch_host(job)].tasks == WORKING) &&
	       !(nodes_with(job, STOPPED) & job->slurm.nodes) &&
	       (phase == PHASE_RUNNING) && !slurm_outranker(job);
}

/* It may also be charged for what a lost job of its user has on its node. */
static bool _any_is_charged_more(void)
{
	for (size_t i = 0; i < world.ledger.holder_count; i++) {
		const struct holder *holder = world.ledger.holders[i];

		for (size_t j = holder->slurm_count; j < holder->alloc_count;
		     j++)
			if (holder->allocs[j].count >
			    holder->allocs[j].at_server.requested)
				return true;
	}
	return false;
}

/* Nothing is on its way, and the victims that wait have a reason to. */
static bool _is_at_rest(void)
{
	int suspended = 0, working = 0, could_run = 0;
	bool server_is_short = false;

	FOR_EACH(job, world.jobs) {
		working += (job->slurm.state == RUNNING) && job->slurm.launched;
		suspended += job->slurm.state == SUSPENDED;
		could_run += (job->slurm.state == SUSPENDED) && _could_run(job);
	}
	/* A solver that keeps its checkout makes others wait, hold after hold.
	 */
	FOR_EACH(job, world.jobs)
		server_is_short |=
			(job->never_lets_go || _node_hook_failed(job)) &&
			nodes_with(job, STOPPED) && working;
	/* So do a job that takes more than it has asked for, and Headroom. */
	server_is_short |= working && (world.server.has_outsiders ||
				       _any_is_charged_more());
	FOR_EACH(job, world.jobs)
		if (!_has_settled(job, server_is_short) ||
		    (!server_is_short &&
		     (world.has_owners ? _owner_is_parked(job) :
					 _is_parked(job))))
			return false;
	return server_is_short || !suspended ||
	       (working && (could_run < suspended));
}

static void _come_to_rest(void)
{
	msec_t deadline = world.now + SECONDS(60);

	do
		nodes_pass_time(_is_at_rest() ? 20 : 250);
	while (!failed_checks && !_is_at_rest() && (world.now < deadline));
	if (!failed_checks && !_is_at_rest())
		FAIL("stranded");
	for (size_t i = 0; failed_checks && (i < world.ledger.holder_count);
	     i++) {
		const struct holder *holder = world.ledger.holders[i];

		SAY("job %u is %s (%s)%s", holder->job_id,
		    phase_names[holder->saved.phase],
		    shown(cause_names[holder->saved.cause]),
		    holder_awaits_answer(holder) ? ", and may have checkouts" :
						   "");
	}
}

extern void promises_drain(void)
{
	bool any_left = true;

	SAY("the faults end");
	world.is_calm = true;
	server_calm_down();
	FOR_EACH_NODE(node, ALL_NODES)
		steps_reconnect(node);
	FOR_EACH(job, world.jobs)
		if (job->slurm.priority_is_zero)
			slurm_resume(job, true);
	for (int round = 0; any_left && !failed_checks; round++) {
		world.wants_schedule = true;
		_come_to_rest();
		any_left = world.ledger.holder_count;
		FOR_EACH(job, world.jobs) {
			any_left |= job->slurm.state == PENDING;
			steps_finish(job);
		}
		if (round > JOBS)
			nodes_pass_time(SECONDS(1));
		CHECK(round < 90);
	}
}
