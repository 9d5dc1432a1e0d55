/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The pending jobs, by tier and then by turn. Each kind has a line of its own,
 * so a scheduler passes over any number of jobs that lack tokens in one step.
 */
#ifndef RELEASABLE_PLANNER_QUEUE_H
#define RELEASABLE_PLANNER_QUEUE_H

#include "planner/model.h"

extern void queue_add(struct job *job);
extern void queue_remove(struct job *job);
extern bool queue_is_empty(void);

typedef bool kind_filter_t(const struct kind *kind);

/*
 * A walk covers the first `most` jobs of the wanted kinds. There is one at a
 * time, and a job that it has given may be removed meanwhile.
 */
extern void queue_begin_walk(kind_filter_t *is_wanted, size_t most);
extern struct job *queue_next(void);

/* Leaves out the rest of the kind of the job that the walk gave last. */
extern void queue_skip_kind(void);

typedef bool job_filter_t(const struct job *job);

/*
 * Whether the walk has a job yet to give that passes, with a time limit of at
 * most `longest`. A job that has failed once is not looked at again.
 */
extern bool queue_has_ahead(job_filter_t *passes, msec_t longest);

#endif
