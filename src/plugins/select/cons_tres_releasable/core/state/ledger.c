/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/ledger.h"

#include <stdlib.h>
#include <string.h>

static void _free_holder(struct holder *holder)
{
	free(holder->last_nodes);
	free(holder->down_nodes);
	free(holder->launch_node);
	free(holder->last_steps);
	free(holder->allocs);
	free(holder);
}

/* Where the job is in `holders`, or would go. */
static size_t _position(const struct ledger *ledger, uint32_t job_id)
{
	size_t low = 0, high = ledger->holder_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (ledger->holders[middle]->job_id < job_id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

extern void ledger_init(struct ledger *ledger, struct config *config)
{
	*ledger = (struct ledger){
		.config = *config,
		.schedule_at = NEVER,
		.last_request_id = ledger->last_request_id,
		.revision = ledger->revision + 1,
	};
	*config = (struct config){ 0 };
}

extern void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->holder_count; i++)
		_free_holder(ledger->holders[i]);
	free(ledger->holders);
	free(ledger->moving);
	free(ledger->bookkeeping.effects);
	free(ledger->actions.effects);
	config_free(&ledger->config);
	*ledger = (struct ledger){ .last_request_id = ledger->last_request_id,
				   .revision = ledger->revision + 1 };
}

extern struct holder *ledger_find(const struct ledger *ledger, uint32_t job_id)
{
	size_t at = _position(ledger, job_id);

	if ((at < ledger->holder_count) &&
	    (ledger->holders[at]->job_id == job_id))
		return ledger->holders[at];
	return NULL;
}

extern struct holder *ledger_add(struct ledger *ledger, uint32_t job_id,
				 struct token_alloc *allocs, size_t alloc_count)
{
	struct holder *holder = ledger_find(ledger, job_id);
	size_t at;

	if (holder)
		ledger_remove(ledger, holder);
	holder = mem_zeroed(1, sizeof(*holder));
	holder->job_id = job_id;
	holder->allocs = allocs;
	holder->alloc_count = alloc_count;
	holder->charged = true;
	process_rest(&holder->process);

	at = _position(ledger, job_id);
	APPEND(ledger->holders, ledger->holder_count, NULL);
	memmove(&ledger->holders[at + 1], &ledger->holders[at],
		(ledger->holder_count - 1 - at) * sizeof(holder));
	ledger->holders[at] = holder;
	ledger->revision++;
	return holder;
}

extern void ledger_remove(struct ledger *ledger, struct holder *holder)
{
	size_t at = _position(ledger, holder->job_id);

	ledger->holder_count--;
	memmove(&ledger->holders[at], &ledger->holders[at + 1],
		(ledger->holder_count - at) * sizeof(holder));
	ledger->moving_is_stale = true;
	_free_holder(holder);
}

extern size_t ledger_moving(struct ledger *ledger)
{
	if (ledger->moving_is_stale) {
		ledger->moving_count = 0;
		for (size_t i = 0; i < ledger->holder_count; i++)
			if (ledger->holders[i]->saved.phase != PHASE_RUNNING)
				APPEND(ledger->moving, ledger->moving_count,
				       ledger->holders[i]);
		ledger->moving_is_stale = false;
		ledger->revision++;
	}
	return ledger->moving_count;
}

extern uint64_t ledger_revision(struct ledger *ledger)
{
	ledger_moving(ledger);
	return ledger->revision;
}

extern uint32_t ledger_new_request_id(struct ledger *ledger)
{
	if (!++ledger->last_request_id)
		ledger->last_request_id++;
	return ledger->last_request_id;
}

extern void ledger_wake(struct ledger *ledger, msec_t moment)
{
	ledger->wake_at = min64(ledger->wake_at, moment);
}

extern bool ledger_is_due(struct ledger *ledger, msec_t moment)
{
	if (moment <= ledger->now)
		return true;
	ledger_wake(ledger, moment);
	return false;
}

extern void ledger_push(struct ledger *ledger, struct effect effect)
{
	struct effect_queue *queue = (effect.kind < FIRST_ACTION) ?
					     &ledger->bookkeeping :
					     &ledger->actions;

	APPEND(queue->effects, queue->count, effect);
}

extern void ledger_do(struct ledger *ledger, enum effect_kind kind,
		      const struct holder *holder)
{
	struct effect effect = { .kind = kind, .job_id = holder->job_id };

	ledger_push(ledger, effect);
}

extern bool effect_take(struct effect_queue *queue, struct effect *effect)
{
	if (queue->taken == queue->count) {
		queue->taken = queue->count = 0;
		return false;
	}
	*effect = queue->effects[queue->taken++];
	return true;
}
