/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/owner_queue.h"

#include "core/policy/owners.h"
#include "slurm/job/accounts.h"
#include "slurm/tres/license_pools.h"

#define INTERVAL SECONDS(3)

static msec_t next_look;
static uint64_t last_waiting, last_releases;

static bool _is_within_share(job_record_t *job)
{
	struct tokens items[RECORD_MAX_RESOURCES];
	struct token_list wants = { items, 0 };
	licenses_t *license;

	FOR_EACH(license, job->license_list) {
		struct pool pool = { license_pools_resource(license), ANY_NODE,
				     0 };

		if (pool.resource && pool.resource->owners.count &&
		    (wants.count < LENGTH(items)))
			items[wants.count++] =
				(struct tokens){ pool,
						 .count = license->total };
	}
	return wants.count &&
	       owners_is_within(&ledger, (struct party){ accounts_of(job),
							 .wants = &wants });
}

/* Sums up the ids of the jobs that wait, to tell when they are others. */
static int _add_if_waiting(void *item, void *waiting)
{
	job_record_t *job = item;

	if (IS_JOB_PENDING(job) && job->license_list && job->priority &&
	    job->details && (job->details->begin_time <= time(NULL)) &&
	    (job->state_reason != WAIT_DEPENDENCY) && _is_within_share(job))
		*(uint64_t *) waiting += job->job_id;
	return 0;
}

extern void owner_queue_look(void)
{
	uint64_t waiting = 0;

	if (!ledger.shares.table_count ||
	    (ledger.config.mode == MODE_QUIESCE) ||
	    !ledger_is_due(&ledger, next_look))
		return;
	next_look = ledger.now + INTERVAL;
	ledger_count_shares(&ledger);
	list_for_each_ro(job_list, _add_if_waiting, &waiting);
	if (waiting &&
	    ((waiting != last_waiting) || (ledger.releases != last_releases)))
		ledger_schedule(&ledger, ledger.now);
	last_waiting = waiting;
	last_releases = ledger.releases;
}
