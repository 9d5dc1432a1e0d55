/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/queue.h"

static struct kind **waiting_kinds;
static size_t waiting_count;

static struct heap heads; /* of the kinds, in a walk */
static struct job *follower; /* of the job that it gave last */

extern void queue_add(struct job *job)
{
	struct kind *kind = job->kind;

	if (!kind->first) {
		kind->position = waiting_count;
		APPEND(waiting_kinds, waiting_count, kind);
	}
	/* A job that was requeued has had its turn since then. */
	job->next = NULL;
	for (job->previous = kind->last;
	     job->previous && (job->previous->turn > job->turn);
	     job->previous = job->previous->previous)
		job->next = job->previous;
	*(job->previous ? &job->previous->next : &kind->first) = job;
	*(job->next ? &job->next->previous : &kind->last) = job;
	model_schedule(model.now);
}

extern void queue_remove(struct job *job)
{
	struct kind *kind = job->kind;

	*(job->previous ? &job->previous->next : &kind->first) = job->next;
	*(job->next ? &job->next->previous : &kind->last) = job->previous;
	if (!kind->first) {
		waiting_kinds[kind->position] = waiting_kinds[--waiting_count];
		waiting_kinds[kind->position]->position = kind->position;
	}
}

extern bool queue_is_empty(void)
{
	return !waiting_count;
}

static void _push(struct job *job)
{
	heap_push(&heads,
		  (struct heap_item){ -(int64_t) job->tier, job->turn, job });
}

extern void queue_begin_walk(kind_filter_t *is_wanted)
{
	heads.count = 0;
	follower = NULL;
	FOR_EACH(kind, waiting_kinds, waiting_count)
		if (is_wanted(*kind))
			_push((*kind)->first);
}

static bool _is_before(const struct job *a, const struct job *b)
{
	return (a->tier != b->tier) ? (a->tier > b->tier) : (a->turn < b->turn);
}

extern struct job *queue_next(void)
{
	struct job *job = follower;

	if (heads.count && (!job || _is_before(heads.items[0].data, job))) {
		job = heap_pop(&heads).data;
		if (follower)
			_push(follower);
	}
	follower = job ? job->next : NULL;
	return job;
}

extern void queue_skip_kind(void)
{
	follower = NULL;
}
