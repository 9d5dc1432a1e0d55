/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/owner_queue.h"

#include "core/policy/owners.h"
#include "slurm/job/accounts.h"
#include "slurm/tres/license_pools.h"

#define INTERVAL SECONDS(3)

/* An array's tasks get ids of their own as they start, and its priority. */
struct raise {
	uint32_t id; /* of the job, or of its array */
	uint32_t from;
	uint32_t to;
};

struct queue {
	job_record_t **owners; /* within their share */
	size_t owner_count;
	uint32_t *others; /* the priorities of jobs that may wait for nodes */
	size_t other_count;
	uint32_t starved; /* the highest priority of a job that lacks tokens */
	uint64_t waiting; /* the sum of the owners' ids, to tell when they are
			     others */
};

static msec_t next_look;
static uint64_t last_waiting, last_releases;
static struct raise *raises; /* by id */
static size_t raise_count;

static uint32_t _id(const job_record_t *job)
{
	return job->array_job_id ? job->array_job_id : job->job_id;
}

/* Also for a struct raise, which begins with its id. */
static int _compare(const void *a, const void *b)
{
	return (*(const uint32_t *) a > *(const uint32_t *) b) -
	       (*(const uint32_t *) a < *(const uint32_t *) b);
}

static int _lower(void *item, void *unused)
{
	job_record_t *job = item;
	uint32_t id = _id(job);
	const struct raise *raise =
		bsearch(&id, raises, raise_count, sizeof(*raises), _compare);

	(void) unused;
	/* Anything else was set since, by Slurm or by hand. */
	if (raise && (job->priority == raise->to))
		job->priority = raise->from;
	return 0;
}

static void _lower_all(void)
{
	if (!raise_count)
		return;
	list_for_each_ro(job_list, _lower, NULL);
	raise_count = 0;
	last_job_update = time(NULL);
}

extern void owner_queue_lower(void)
{
	if (raise_count)
		schedule_job_save();
	_lower_all();
}

/* A job that a limit or a dependency stops keeps no nodes from the next. */
static bool _is_in_line(const job_record_t *job)
{
	return IS_JOB_PENDING(job) && job->priority && job->details &&
	       (job->details->begin_time <= time(NULL)) &&
	       ((job->state_reason == WAIT_NO_REASON) ||
		(job->state_reason == WAIT_PRIORITY) ||
		(job->state_reason == WAIT_RESOURCES) ||
		(job->state_reason == WAIT_LICENSES));
}

static int _sort_job(void *item, void *argument)
{
	struct queue *queue = argument;
	job_record_t *job = item;
	struct tokens items[RECORD_MAX_RESOURCES];
	struct token_list wants = { items, 0 };
	bool lacks_tokens = false;
	licenses_t *license;

	if (!_is_in_line(job))
		return 0;
	FOR_EACH(license, job->license_list) {
		struct pool pool = { license_pools_resource(license), ANY_NODE,
				     0 };

		if (!pool.resource || !pool.resource->owners.count ||
		    (wants.count == LENGTH(items)))
			continue;
		items[wants.count++] =
			(struct tokens){ pool, .count = license->total };
		lacks_tokens |= owners_lack_tokens(&ledger, pool.resource,
						   license->total);
	}
	if (wants.count &&
	    owners_is_within(&ledger, (struct party){ accounts_of(job),
						      .wants = &wants })) {
		APPEND(queue->owners, queue->owner_count, job);
		queue->waiting += job->job_id;
	} else if (lacks_tokens) {
		queue->starved = MAX(queue->starved, job->priority);
	} else {
		APPEND(queue->others, queue->other_count, job->priority);
	}
	return 0;
}

/* The priority that keeps it behind every other job that is ahead of it now. */
static uint32_t _ceiling(const struct queue *queue, uint32_t priority)
{
	size_t low = 0, high = queue->other_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (queue->others[middle] < priority)
			low = middle + 1;
		else
			high = middle;
	}
	return (low < queue->other_count) ? (queue->others[low] - 1) :
					    (NO_VAL - 1);
}

static void _raise_owners(struct queue *queue)
{
	if (queue->other_count)
		qsort(queue->others, queue->other_count, sizeof(*queue->others),
		      _compare);
	for (size_t i = 0; i < queue->owner_count; i++) {
		job_record_t *job = queue->owners[i];
		uint32_t to = min64(queue->starved + INT64_C(1),
				    _ceiling(queue, job->priority));

		if (to <= job->priority)
			continue;
		APPEND(raises, raise_count,
		       (struct raise){ _id(job), job->priority, to });
		job->priority = to;
		last_job_update = time(NULL);
	}
	if (raise_count)
		qsort(raises, raise_count, sizeof(*raises), _compare);
}

extern void owner_queue_look(void)
{
	struct queue queue = { 0 };

	if (!ledger.shares.table_count ||
	    (ledger.config.mode == MODE_QUIESCE) ||
	    !ledger_is_due(&ledger, next_look))
		return;
	next_look = ledger.now + INTERVAL;
	_lower_all();
	ledger_count_shares(&ledger);
	list_for_each_ro(job_list, _sort_job, &queue);
	if (queue.owner_count && (ledger.config.mode == MODE_ENFORCE))
		_raise_owners(&queue);
	if (queue.waiting && ((queue.waiting != last_waiting) ||
			      (ledger.releases != last_releases)))
		ledger_schedule(&ledger, ledger.now);
	last_waiting = queue.waiting;
	last_releases = ledger.releases;
	free(queue.owners);
	free(queue.others);
}
