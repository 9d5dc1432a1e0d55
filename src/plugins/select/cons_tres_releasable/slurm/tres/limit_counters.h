/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Where Slurm counts a job's TRES against limits: in each of its two QOS, for
 * the group, the account and the user, and in its association and that one's
 * parents.
 */
#ifndef RELEASABLE_LIMIT_COUNTERS_H
#define RELEASABLE_LIMIT_COUNTERS_H

#include "slurm/plugin_state.h"

/* A TRES that counts tokens. An untyped GRES can count several resources. */
struct token_tres {
	int position; /* in Slurm's arrays */
	const struct resource *resource; /* the first that it counts */
};

struct tres_list {
	struct token_tres *items;
	size_t count;
};

enum counter_kind {
	COUNTER_QOS,
	COUNTER_QOS_ACCOUNT,
	COUNTER_QOS_USER,
	COUNTER_ASSOC,
	COUNTER_KINDS
};

struct counter {
	const job_record_t *job;
	enum counter_kind kind;
	slurmdb_qos_rec_t *qos; /* NULL for COUNTER_ASSOC */
	slurmdb_assoc_rec_t *assoc;
	slurmdb_qos_rec_t *next_qos;
};

static inline bool limits_are_enforced(void)
{
	return accounting_enforce & ACCOUNTING_ENFORCE_LIMITS;
}

/*
 * Takes the locks that all of the functions below need. Returns false, and
 * holds none, if no limit could apply to any token.
 */
extern bool counters_open(struct tres_list *list);
extern void counters_close(struct tres_list *list);

extern bool counters_count_pool(int position, struct pool pool);

/* How much of the job's TRES is tokens that the holder can give up. */
extern int64_t counters_tokens_of(const struct holder *holder,
				  const job_record_t *job, int position);

/* In the order in which Slurm tests them. The last has no `assoc`. */
extern struct counter counter_first(job_record_t *job);
extern void counter_next(struct counter *counter);

#define FOR_EACH_COUNTER(name, job) \
	for (struct counter name = counter_first(job); name.assoc; \
	     counter_next(&name))

/* Both are arrays, by a TRES's position. The first has a list to search. */
extern uint64_t *counter_usage(const struct counter *counter);
extern const uint64_t *counter_limits(const struct counter *counter);

/* Sets the usage of these TRES to zero in every association and QOS. */
extern void counters_clear(const struct tres_list *list);

#endif
