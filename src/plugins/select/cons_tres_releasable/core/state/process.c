/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/process.h"

#include <stdlib.h>

#define FROM(state) BIT(PROCESS_##state)

const struct process_transition process_transitions[] = {
	{ FROM(NOT_LAUNCHED), PROCESS_RUNNING, "launch" },
	{ FROM(RUNNING) | FROM(RESUME_SENT) | FROM(UNKNOWN), PROCESS_STOP_SENT,
	  "suspend" },
	{ FROM(RUNNING) | FROM(STOP_SENT) | FROM(STOPPED) | FROM(UNKNOWN),
	  PROCESS_RESUME_SENT, "resume" },
	{ FROM(RUNNING) | FROM(STOP_SENT) | FROM(RESUME_SENT) | FROM(UNKNOWN),
	  PROCESS_KILL_SENT, "job ends" },
	{ FROM(NOT_LAUNCHED), PROCESS_GONE, "job ends" },
	{ FROM(RUNNING) | FROM(STOP_SENT) | FROM(UNKNOWN), PROCESS_STOPPED,
	  "every step is seen stopped" },
	{ FROM(STOPPED) | FROM(RESUME_SENT) | FROM(UNKNOWN), PROCESS_RUNNING,
	  "seen running" },
	{ FROM(UNKNOWN), PROCESS_NOT_LAUNCHED, "its node has no script" },
	{ FROM(KILL_SENT) | FROM(UNKNOWN), PROCESS_GONE,
	  "every node is confirmed" },
};

const size_t process_transition_count = LENGTH(process_transitions);

static bool _is_allowed(enum process_state from, enum process_state to)
{
	for (size_t i = 0; i < process_transition_count; i++)
		if ((process_transitions[i].from & BIT(from)) &&
		    (process_transitions[i].to == to))
			return true;
	return false;
}

extern void process_set(struct process *process, enum process_state state)
{
	bool is_allowed =
		(state == process->state) || _is_allowed(process->state, state);

	ASSERT(is_allowed);
	/* After a mistake of ours, the tokens stay in use. */
	process->state = is_allowed ? state : PROCESS_UNKNOWN;
}

extern void process_free(struct process *process)
{
	for (size_t i = 0; i < process->node_count; i++)
		free(process->nodes[i].name);
	free(process->nodes);
	free(process->steps);
}

extern bool process_has_silent_node(const struct process *process)
{
	for (size_t i = 0; i < process->node_count; i++)
		if (process->nodes[i].is_silent)
			return true;
	return false;
}

extern const struct unconfirmed_node *
process_find_node(const struct process *process, int32_t index)
{
	for (size_t i = 0; i < process->node_count; i++)
		if (process->nodes[i].status.index == index)
			return &process->nodes[i];
	return NULL;
}
