/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/restore.h"

#include <stdlib.h>

#include "core/handover/phase.h"
#include "core/handover/suspend.h"
#include "core/state/job_record.h"
#include "core/verify/stop_and_resume.h"
#include "core/verify/unconfirmed.h"

/* Time that the controller was away must not fail a handover at once. */
#define LEAST_TIME_LEFT SECONDS(30)

#define LONGEST_RECOVERY SECONDS(15)
#define TIME_TO_KILL SECONDS(1)
#define RECOVERY_POLL 50

extern bool restore_is_unfinished(const struct record *record)
{
	const struct saved_state *saved = &record->saved;

	if (saved->phase == PHASE_ENDED)
		return (saved->flags & (FLAG_CLEANUP | FLAG_LENT)) ||
		       record->node_count;
	return (saved->phase != PHASE_RUNNING) &&
	       (saved->phase != PHASE_PENDING);
}

extern void restore_begin(struct ledger *ledger, bool state_is_complete,
			  bool had_jobs)
{
	ASSERT(!ledger->holder_count);
	ledger->recovering = !state_is_complete;
	ledger->recovery_ends_at = NEVER;
	ledger->time_to_kill = had_jobs ? TIME_TO_KILL : 0;
}

static bool _was_lent(const struct saved_state *saved)
{
	if (saved->phase == PHASE_ENDED)
		return saved->flags & FLAG_LENT;
	return (saved->phase == PHASE_DRAINING) ||
	       (saved->phase == PHASE_RELEASED) ||
	       (saved->phase == PHASE_WAITING);
}

/* Whether the record is from this run of the job. */
static bool _is_current(const struct holder *holder,
			const struct record *record)
{
	return record && (record->saved.phase != PHASE_PENDING) &&
	       ((holder->info.status >= STATUS_COMPLETING) ||
		(record->saved.phase != PHASE_ENDED));
}

/* Only the state of a job that had ended cannot have changed since the save. */
static enum process_state _ended_state(const struct record *record)
{
	if (!record || (record->saved.phase != PHASE_ENDED))
		return PROCESS_KILL_SENT;
	if (!record->has_process)
		return (record->saved.flags & FLAG_UNLAUNCHED) ?
			       PROCESS_GONE :
			       PROCESS_KILL_SENT;
	if ((record->saved.process == PROCESS_STOPPED) ||
	    (record->saved.process == PROCESS_GONE))
		return record->saved.process;
	return PROCESS_KILL_SENT;
}

static void _restore_ended(struct ledger *ledger, struct holder *holder,
			   const struct record *record)
{
	struct saved_state *saved = &holder->saved;

	holder->process.state = _ended_state(record);
	holder->process.kill_gap = KILL_GAP_ALL_NODES;
	/* Slurm has dropped the hold itself. */
	saved->flags &= FLAG_CLEANUP;
	saved->flags |= holder->charged ? 0 : FLAG_LENT;
	if (saved->phase != PHASE_ENDED) {
		holder->has_record &= saved->phase != PHASE_RUNNING;
		phase_set(ledger, holder, PHASE_ENDED, saved->cause);
	}
}

static void _restore_active(struct ledger *ledger, struct holder *holder)
{
	struct saved_state *saved = &holder->saved;
	struct process *process = &holder->process;
	bool is_suspended = holder->info.status == STATUS_SUSPENDED;
	bool was_released = (saved->phase == PHASE_RELEASED) ||
			    (saved->phase == PHASE_WAITING);
	msec_t timeout = holder->settings.release_timeout;

	/* A job that was stopped can have been resumed only in a crash. */
	process->state = (is_suspended && (saved->process == PROCESS_STOPPED) &&
			  !ledger->recovering) ?
				 PROCESS_STOPPED :
				 PROCESS_UNKNOWN;
	process->is_inherited = true;
	process->messages.sent_at = ledger->now;
	verify_anew(process, ledger->now);
	if (saved->flags & FLAG_UNSURE) {
		process->messages.settled_at = ledger->now + MESSAGE_SETTLE;
		process->messages.resume_may_be_queued = true;
	}
	/* Its stop was trusted, and its tokens may be in use. */
	if (was_released || (is_suspended && (saved->flags & FLAG_STOPPED)))
		process->steps_seen_at = ledger->now + SECONDS(1);

	holder->leave_gang = holder_is_lent(holder) ||
			     (is_suspended && (saved->phase != PHASE_RUNNING));
	holder->stopped_at = (saved->phase == PHASE_DRAINING) ? 0 : ledger->now;
	if ((saved->phase == PHASE_RUNNING) && holder->has_record)
		holder->running_since =
			max64(holder->running_since, saved->since);
	if (saved->phase == PHASE_HOLDING) {
		saved->flags |= FLAG_UNLAUNCHED;
		holder->deadline =
			max64(saved->since + timeout,
			      ledger->now + min64(timeout, LEAST_TIME_LEFT));
	}
	if (holder_is_unlaunched(holder)) {
		ledger_do(ledger, EFFECT_HOLD, holder);
		holder->hold_placed = true;
	}
	/* The job cannot be stopped if Slurm has it running. */
	if (!is_suspended && was_released)
		phase_set(ledger, holder, PHASE_DRAINING, saved->cause);
}

extern void restore_job(struct ledger *ledger, struct holder *holder,
			const struct record *record, struct job_times times,
			const char *nodes)
{
	static const struct saved_state unrecorded = { .phase = PHASE_RUNNING };

	if (!(holder->has_record = _is_current(holder, record)))
		record = NULL;
	phase_restore(ledger, holder, record ? &record->saved : &unrecorded);
	holder->running_since = holder->launched_at = holder->info.started_at;
	holder->allocated_at = holder->info.started_at;
	holder->time_run = times.run;
	holder->time_suspended = times.suspended;
	holder->suspended_at = holder->in_line_since = holder->lap_at =
		times.changed_at;

	holder->charged = !_was_lent(&holder->saved);
	if (!holder->saved.owed_since &&
	    (holder_is_lent(holder) ||
	     (holder->saved.phase == PHASE_REACQUIRING)))
		holder->saved.owed_since = times.changed_at;
	for (size_t i = 0; !holder->charged && (i < holder->alloc_count); i++)
		holder->allocs[i].kept = !record_tokens(
			record, holder->allocs[i].pool.resource->tres);
	holder_merge_settings(holder);
	/* No answer has been seen since it stopped. */
	for (size_t i = holder->slurm_count; i < holder->alloc_count; i++)
		holder->allocs[i].at_server.awaits_answer =
			!holder_is_unlaunched(holder) &&
			!(BIT(holder->saved.phase) &
			  (BIT(PHASE_RELEASED) | BIT(PHASE_WAITING)));

	if (holder->info.status >= STATUS_COMPLETING) {
		holder->last_nodes = mem_copy_string(nodes);
		_restore_ended(ledger, holder, record);
	} else {
		_restore_active(ledger, holder);
	}
	job_record_update(ledger, holder);
	if (holder->has_record && (holder->saved.phase != PHASE_RUNNING))
		phase_announce(ledger, holder, EVENT_REBUILD, 0);
}

static struct holder *_add_past_run(struct ledger *ledger, uint32_t job_id,
				    const struct token_list *tokens)
{
	struct saved_state ended = { .phase = PHASE_ENDED,
				     .since = ledger->now };
	struct holder *holder = ledger_add_past_run(ledger, job_id, tokens);

	phase_restore(ledger, holder, &ended);
	holder->process.state = job_id ? PROCESS_KILL_SENT : PROCESS_UNKNOWN;
	return holder;
}

/* Slurm's count of restarts tells the runs apart only until the job is over. */
static bool _is_same_run(const struct holder *holder,
			 const struct saved_run *run)
{
	if (!holder || process_is_idle(&holder->process) ||
	    holder->process.node_count)
		return false;
	return (holder->info.status == STATUS_GONE) ||
	       (holder->info.restarts == run->restarts);
}

extern void restore_run(struct ledger *ledger, const struct saved_run *run,
			const struct token_list *tokens, node_lookup_t *lookup)
{
	struct holder *holder = ledger_find(ledger, run->job_id);

	if (!_is_same_run(holder, run))
		holder = _add_past_run(ledger, run->job_id, tokens);
	else if (holder->info.status == STATUS_GONE)
		ledger_set_tokens(ledger, holder, tokens);
	if (holder->info.status >= STATUS_COMPLETING) {
		holder->info.restarts = run->restarts;
		holder->info.started_at = run->started_at;
	}
	for (size_t i = 0; i < run->step_count; i++)
		unconfirmed_add_step(ledger, holder, run->steps[i]);
	for (size_t i = 0; i < run->node_count; i++)
		unconfirmed_restore(ledger, holder, run->nodes[i].name,
				    lookup(run->nodes[i].name, run->job_id),
				    run->nodes[i].silent_at);
	job_record_update(ledger, holder);
}

extern void restore_from_record_alone(struct ledger *ledger,
				      struct holder *holder,
				      const struct record *record,
				      bool file_is_lost, node_lookup_t *lookup)
{
	/* restore_lost_file() withholds its tokens, and on every node. */
	if (file_is_lost && (holder->info.status == STATUS_GONE))
		return;
	if (holder_waits_for_node(holder) ||
	    process_is_idle(&holder->process) || holder->process.node_count ||
	    !holder->has_record)
		return;
	for (size_t i = 0; i < record->node_count; i++)
		unconfirmed_restore(ledger, holder, record->nodes[i],
				    lookup(record->nodes[i], holder->job_id),
				    ledger->now);
	job_record_update(ledger, holder);
}

/* The most that the runs in a lost state file can have of a pool. */
static int64_t _unaccounted(struct ledger *ledger, const struct tokens *pool)
{
	int64_t count = pool->free;

	for (size_t i = 0, end = ledger_moving(ledger); i < end; i++) {
		const struct holder *holder = ledger->moving[i];
		bool is_completing = holder->info.status == STATUS_COMPLETING;

		/* A held job is charged for tokens that others still have, and
		 * stays so while it completes. */
		if (holder->charged &&
		    (holder_is_unlaunched(holder) ||
		     (is_completing && !pool->pool.resource->is_gres)))
			count += holder_count(holder, pool->pool);
	}
	return count;
}

extern void restore_lost_file(struct ledger *ledger,
			      const struct token_list *pools,
			      char *const *nodes, size_t node_count,
			      node_lookup_t *lookup)
{
	struct token_list tokens = { 0 };
	struct holder *holder;

	for (size_t i = 0; i < pools->count; i++) {
		struct tokens withheld = pools->items[i];

		withheld.count = _unaccounted(ledger, &withheld);
		if (withheld.count > 0)
			APPEND(tokens.items, tokens.count, withheld);
	}
	if (tokens.count && node_count) {
		holder = _add_past_run(ledger, 0, &tokens);
		holder->info.started_at = ledger->now;
		/* Most nodes will have registered by the time that is named. */
		for (size_t i = 0; i < node_count; i++)
			unconfirmed_restore(ledger, holder, nodes[i],
					    lookup(nodes[i], 0), NEVER);
		job_record_update(ledger, holder);
	}
	free(tokens.items);
}

static bool _is_overdrawn(const struct holder *holder)
{
	for (size_t i = 0; i < holder->slurm_count; i++) {
		const struct pool_usage *usage = holder->allocs[i].usage;

		if (usage->sums[USE_LIVE] - usage->sums[USE_IN_TRANSIT] -
			    usage->sums[USE_COMPLETING] >
		    usage->total)
			return true;
	}
	return false;
}

extern bool restore_unexplained(struct ledger *ledger, struct holder *holder)
{
	bool is_sliced = holder->info.cores == CORES_SHARED;

	ASSERT((holder->info.status == STATUS_SUSPENDED) &&
	       !holder->has_record);
	if (!_is_overdrawn(holder) &&
	    (is_sliced || (ledger->config.mode != MODE_ENFORCE) ||
	     !holder_can_release(holder)))
		return false;
	suspend_recover(ledger, holder);
	return true;
}

extern void restore_finish(struct ledger *ledger)
{
	if (!ledger->config.resource_count) {
		ledger->recovering = false;
		return;
	}
	ledger->nodes_changed = true;
	/* Only a refusal tells us again when a pending job's back-off ends. */
	ledger_schedule(ledger, ledger->now);
}

extern void restore_advance_recovery(struct ledger *ledger,
				     bool nodes_have_registered)
{
	ASSERT(ledger->recovering);
	ledger->recovery_ends_at = min64(
		ledger->recovery_ends_at,
		ledger->now + (nodes_have_registered ? ledger->time_to_kill :
						       LONGEST_RECOVERY));
	if (ledger->now < ledger->recovery_ends_at) {
		ledger_wake(ledger, ledger->now + RECOVERY_POLL);
		return;
	}
	ledger->recovering = false;
	ledger_schedule(ledger, ledger->now);
}
