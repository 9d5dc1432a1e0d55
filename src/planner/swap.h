/* SPDX-License-Identifier: GPL-2.0-or-later */
/* LendMemory, on nodes that have swap enough and a MemSpecLimit. */
#ifndef RELEASABLE_PLANNER_SWAP_H
#define RELEASABLE_PLANNER_SWAP_H

#include "core/policy/token_request.h"
#include "planner/placement.h"

extern struct node_memory swap_memory_of_node(int32_t node);

/* Empty unless the job asks for a resource that has LendMemory. */
extern struct memory_list swap_memory_of(const struct job *job,
					 struct placement placement);
extern bool swap_is_allowed(const struct job *job);

/* Places the job as if its donors' memory were free. */
extern struct placement swap_place(const struct job *job,
				   const struct token_request *request);

/* For its memory to go out, or to come back. */
extern msec_t swap_time(const struct holder *holder);

/* Whether core/ wants its memory, and has yet to hear that it is out. */
extern bool swap_is_awaited(const struct holder *holder);

/* When its nodes answer. They do so seldom, as each answer costs a pass. */
extern msec_t swap_answers_at(const struct holder *holder);
extern void swap_answer(const struct holder *holder);

#endif
