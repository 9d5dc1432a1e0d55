/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/unconfirmed.h"

#include <stdlib.h>
#include <string.h>

/* Time for Slurm's kill to work, and for a late launch to arrive. */
#define POLL SECONDS(3)
#define FIRST_POLL 50

/* Slurm does not report a new Reason, a reboot or a deletion. */
#define STATUS_POLL SECONDS(1)

/* A node that has just answered a kill should soon answer again. */
#define MISSED_KILL_PATIENCE SECONDS(30)

/* The state file keeps times to the second, and Slurm's boot times wander. */
#define BOOT_TIME_SLACK SECONDS(2)

static void _push(struct ledger *ledger, const struct holder *holder,
		  const struct unconfirmed_node *node, struct effect effect)
{
	effect.node = mem_copy_string(node->name);
	ledger_push(ledger, holder, effect);
}

static void _changed(struct ledger *ledger, struct holder *holder)
{
	ledger->nodes_changed = true;
	ledger_wake(ledger, ledger->now);
	if (holder->has_record)
		ledger_do(ledger, EFFECT_SAVE, holder);
}

static void _report(struct ledger *ledger, const struct holder *holder,
		    const struct unconfirmed_node *node,
		    enum node_report report)
{
	_push(ledger, holder, node,
	      (struct effect){ .kind = EFFECT_REPORT_NODE, .report = report });
}

static void _fall_silent(struct ledger *ledger, struct holder *holder,
			 struct unconfirmed_node *node, enum node_report report)
{
	node->is_silent = true;
	node->silent_at = min64(node->silent_at, ledger->now);
	/* The record is where every user can see the node's name. */
	holder->has_record = !holder->past_run;
	_report(ledger, holder, node, report);
	_changed(ledger, holder);
}

static struct unconfirmed_node *_add(struct ledger *ledger,
				     struct holder *holder, const char *name,
				     struct node_status status)
{
	struct process *process = &holder->process;
	struct unconfirmed_node node = {
		.name = mem_copy_string(name),
		.status = status,
		.since = ledger->now,
		.silent_at = ledger->now + MISSED_KILL_PATIENCE,
		.ask_at = ledger->now + POLL,
	};

	ASSERT(!process_is_idle(process));
	APPEND(process->nodes, process->node_count, node);
	ledger->nodes_changed = true;
	ledger_wake(ledger, ledger->now);
	return &process->nodes[process->node_count - 1];
}

extern void unconfirmed_consider(struct ledger *ledger, struct holder *holder,
				 const char *name, struct node_status status)
{
	struct process *process = &holder->process;
	bool was_launching = (process->kill_gap == KILL_GAP_BATCH_HOST) &&
			     holder->batch_host &&
			     !strcmp(name, holder->batch_host);
	bool may_have_missed =
		was_launching || ((process->kill_gap == KILL_GAP_ALL_NODES) &&
				  process->step_count);
	struct unconfirmed_node *node;

	if (process_is_idle(process) ||
	    process_find_node(process, status.index) ||
	    (ledger->config.mode == MODE_OBSERVE) ||
	    (status.is_down ? !holder->settings.down_node_delay :
			      !may_have_missed))
		return;

	node = _add(ledger, holder, name, status);
	if (status.is_down)
		_fall_silent(ledger, holder, node, REPORT_DOWN);
	else if (was_launching)
		_report(ledger, holder, node, REPORT_KILLED_EARLY);
	/* No launch can be late once the steps have been seen. */
	else if (process->steps_seen_at ||
		 (ledger->now >
		  holder->running_since + ledger->site.message_timeout))
		node->ask_at = ledger->now;
}

extern void unconfirmed_add_step(struct ledger *ledger, struct holder *holder,
				 struct step_ref step)
{
	struct process *process = &holder->process;

	for (size_t i = 0; i < process->step_count; i++)
		if ((process->steps[i].step_id == step.step_id) &&
		    (process->steps[i].het_component == step.het_component))
			return;
	APPEND(process->steps, process->step_count, step);
	ledger->nodes_changed |= process->node_count > 0;
}

extern void unconfirmed_restore(struct ledger *ledger, struct holder *holder,
				const char *name, struct node_status status,
				msec_t silent_at)
{
	struct unconfirmed_node *node = _add(ledger, holder, name, status);

	node->silent_at = min64(node->silent_at, silent_at);
	node->since = min64(node->since, silent_at);
	if (!status.has_job && (silent_at <= ledger->now))
		_fall_silent(ledger, holder, node,
			     status.is_down ? REPORT_DOWN : REPORT_NO_ANSWER);
}

extern void unconfirmed_set_status(struct holder *holder, size_t node,
				   struct node_status status)
{
	ASSERT(node < holder->process.node_count);
	holder->process.nodes[node].status = status;
}

extern void unconfirmed_answered(struct ledger *ledger, struct holder *holder,
				 uint32_t request_id, unsigned seen)
{
	ASSERT(request_id);
	for (size_t i = 0; i < holder->process.node_count; i++) {
		struct unconfirmed_node *node = &holder->process.nodes[i];

		if (node->request_id != request_id)
			continue;
		node->request_id = 0;
		node->is_clear = !seen;
		node->has_processes = seen & SEEN_RUNNING;
		node->ask_at =
			ledger->now +
			min64(POLL, FIRST_POLL + ledger->now - node->since);
	}
}

static void _ask(struct ledger *ledger, const struct holder *holder,
		 struct unconfirmed_node *node)
{
	/* A step that is only starting has no process to show yet. */
	if ((holder->saved.phase == PHASE_ENDED) && !node->status.is_down &&
	    !node->status.has_job)
		_push(ledger, holder, node,
		      (struct effect){ .kind = EFFECT_ABORT_STEPS });
	if (node->has_processes)
		_push(ledger, holder, node,
		      (struct effect){ .kind = EFFECT_REQUEST_REGISTRATION });
	node->request_id = ledger_new_request_id(ledger);
	_push(ledger, holder, node,
	      (struct effect){ .kind = EFFECT_ASK_NODE,
			       .request_id = node->request_id });
}

/*
 * With no step to ask about, a registration has to do: Slurm kills whatever the
 * node should not have. It spares a job that ended within MessageTimeout.
 */
static void _have_it_register(struct ledger *ledger,
			      const struct holder *holder,
			      struct unconfirmed_node *node)
{
	node->ask_at = ledger->now + POLL;
	if (!node->status.has_registered) {
		node->registered_at = 0;
		return;
	}
	if (!node->registered_at)
		node->registered_at = ledger->now;
	if (ledger->now >
	    node->registered_at + ledger->site.message_timeout + POLL)
		node->is_clear = true;
	else
		_push(ledger, holder, node,
		      (struct effect){ .kind = EFFECT_REQUEST_REGISTRATION });
}

/* Why the job is, or counts as, gone from the node; else REPORT_COUNT. */
static enum node_report _outcome(struct ledger *ledger,
				 const struct holder *holder,
				 const struct unconfirmed_node *node)
{
	msec_t delay = (ledger->config.mode == MODE_OBSERVE) ?
			       0 :
			       holder->settings.down_node_delay;

	/* Until Slurm lets the job go, it reports a DOWN node in every pass. */
	if (holder->info.status == STATUS_COMPLETING)
		return REPORT_COUNT;
	if (node->is_clear)
		return REPORT_CLEAR;
	/* A crash has put the job back there, and its live run now answers for
	 * it. */
	if (node->status.has_job &&
	    (holder->past_run || (holder->saved.phase != PHASE_ENDED)))
		return REPORT_CLEAR;
	if (node->status.is_deleted)
		return REPORT_DELETED;
	if (node->status.booted_at > node->since + BOOT_TIME_SLACK)
		return REPORT_REBOOTED;
	if (node->status.forgotten_at &&
	    (holder->info.started_at <= node->status.forgotten_at))
		return REPORT_FORGOTTEN;
	if ((delay != NEVER) && ledger_is_due(ledger, node->silent_at + delay))
		return REPORT_DELAY_IS_OVER;
	return REPORT_COUNT;
}

/* Returns whether the node stays on the list. */
static bool _advance_node(struct ledger *ledger, struct holder *holder,
			  struct unconfirmed_node *node)
{
	enum node_report outcome = _outcome(ledger, holder, node);

	if (outcome != REPORT_COUNT) {
		if (node->is_silent || (outcome != REPORT_CLEAR))
			_report(ledger, holder, node, outcome);
		return false;
	}
	if (!node->is_silent && node->status.is_down)
		_fall_silent(ledger, holder, node, REPORT_DOWN);
	else if (!node->is_silent && ledger_is_due(ledger, node->silent_at))
		_fall_silent(ledger, holder, node, REPORT_NO_ANSWER);
	if (node->request_id || !ledger_is_due(ledger, node->ask_at))
		return true;
	if (holder->process.step_count)
		_ask(ledger, holder, node);
	else
		_have_it_register(ledger, holder, node);
	return true;
}

extern void unconfirmed_drop_all(struct ledger *ledger, struct holder *holder)
{
	for (size_t i = 0; i < holder->process.node_count; i++)
		holder->process.nodes[i].is_clear = true;
	unconfirmed_advance(ledger, holder);
	ASSERT(!holder->process.node_count);
}

extern void unconfirmed_advance(struct ledger *ledger, struct holder *holder)
{
	struct process *process = &holder->process;
	size_t kept = 0;

	if (!process->node_count)
		return;
	ledger_wake(ledger, ledger->now + STATUS_POLL);
	for (size_t i = 0; i < process->node_count; i++) {
		if (_advance_node(ledger, holder, &process->nodes[i]))
			process->nodes[kept++] = process->nodes[i];
		else
			free(process->nodes[i].name);
	}
	if (kept == process->node_count)
		return;
	process->node_count = kept;
	_changed(ledger, holder);
	ledger_schedule(ledger, ledger->now);
}
