/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/queue.h"

#include <string.h>

/* Turns are below this, and so a place in the queue is one number. */
#define TIER_STEP (INT64_C(1) << 46)

static struct kind **waiting_kinds;
static size_t waiting_count;

static struct waiting_line **walked; /* the lines of the wanted kinds */
static size_t walked_count;
static size_t searched_count; /* of those, by queue_has_ahead() */
static struct heap heads; /* the walk's next job in each */
static struct waiting_line
	*given; /* of the job that it gave last; not in `heads` */

static int64_t _place(const struct job *job)
{
	return (int64_t) job->turn - (job->tier * TIER_STEP);
}

extern void queue_add(struct job *job)
{
	struct waiting_line *line = &job->kind->line;
	struct waiter waiter = { _place(job), job->limit, job };
	size_t at, count = line->end - line->first;

	if (!count) {
		line->position = waiting_count;
		APPEND(waiting_kinds, waiting_count, job->kind);
	}
	if (line->first > count) {
		memmove(line->waiters, line->waiters + line->first,
			count * sizeof(waiter));
		line->first = 0;
		line->end = count;
	}
	if (line->end == line->room)
		APPEND(line->waiters, line->room, waiter);
	/* A job that was requeued has had its turn since then. */
	for (at = line->end++;
	     (at > line->first) && (line->waiters[at - 1].place > waiter.place);
	     at--)
		line->waiters[at] = line->waiters[at - 1];
	line->waiters[at] = waiter;
	model_schedule(model.now);
}

/* The jobs before it move up, so that those behind it keep their indexes. */
extern void queue_remove(struct job *job)
{
	struct waiting_line *line = &job->kind->line;
	struct waiter *first = &line->waiters[line->first++];
	size_t before = 0;

	while (first[before].job != job)
		before++;
	memmove(first + 1, first, before * sizeof(*first));
	if (line->first == line->end) {
		waiting_kinds[line->position] = waiting_kinds[--waiting_count];
		waiting_kinds[line->position]->line.position = line->position;
	}
}

extern bool queue_is_empty(void)
{
	return !waiting_count;
}

static void _push(struct waiting_line *line, size_t at, size_t end)
{
	if (at < end)
		heap_push(&heads, (struct heap_item){ line->waiters[at].place,
						      .data = line });
}

/*
 * Ends the lines where `most` jobs are in the walk, without visiting them all.
 * Look `step` jobs ahead in each line: at most that many of each can be before
 * the earliest of those, so it is in the walk if there is room for so many.
 */
static void _cut_lines(size_t most)
{
	FOR_EACH(line, walked, walked_count)
		(*line)->walk_end = (*line)->first;
	while (most) {
		size_t step = max64(1, most / (2 * walked_count));

		heads.count = 0;
		FOR_EACH(line, walked, walked_count)
			_push(*line, (*line)->walk_end + step - 1,
			      (*line)->end);
		while (most > (step - 1) * walked_count) {
			struct waiting_line *line = heap_pop(&heads).data;

			line->walk_end += step;
			most -= step;
			_push(line, line->walk_end + step - 1, line->end);
		}
	}
}

extern void queue_begin_walk(kind_filter_t *is_wanted, size_t most)
{
	size_t count = 0;

	if (!walked)
		walked = mem_zeroed(model.kind_count, sizeof(*walked));
	walked_count = searched_count = 0;
	given = NULL;
	FOR_EACH(kind, waiting_kinds, waiting_count) {
		struct waiting_line *line = &(*kind)->line;

		if (!is_wanted(*kind))
			continue;
		line->next = line->searched = line->first;
		line->walk_end = line->end;
		count += line->end - line->first;
		walked[walked_count++] = line;
	}
	if (count > most)
		_cut_lines(most);
	heads.count = 0;
	FOR_EACH(line, walked, walked_count)
		_push(*line, (*line)->next, (*line)->walk_end);
}

extern struct job *queue_next(void)
{
	if (given)
		_push(given, given->next, given->walk_end);
	given = heads.count ? heap_pop(&heads).data : NULL;
	return given ? given->waiters[given->next++].job : NULL;
}

extern void queue_skip_kind(void)
{
	given->next = given->walk_end;
}

extern bool queue_has_ahead(job_filter_t *passes, msec_t longest)
{
	for (; searched_count < walked_count; searched_count++) {
		struct waiting_line *line = walked[searched_count];

		for (size_t at = max64(line->searched, line->next);
		     at < line->walk_end; at++)
			if ((line->waiters[at].limit <= longest) &&
			    passes(line->waiters[at].job)) {
				line->searched = at;
				return true;
			}
	}
	return false;
}
