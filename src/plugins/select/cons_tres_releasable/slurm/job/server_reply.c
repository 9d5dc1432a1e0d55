/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/server_reply.h"

#include "core/verify/license_server.h"
#include "slurm/clock.h"
#include "slurm/job/callbacks.h"
#include "slurm/job/job_places.h"
#include "slurm/log/status_file.h"

static bool _is_listed(const char *list, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	for (; length && list; list = strchr(list, ',')) {
		list += *list == ',';
		if (!strncasecmp(list, name, length) &&
		    (!list[length] || (list[length] == ',')))
			return true;
	}
	return false;
}

static void _read_headroom_from(const struct resource *resource)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	const char *list = resource->server.headroom_from;

	assoc_mgr_lock(&locks);
	for (size_t i = 0; i < ledger.holder_count; i++) {
		const job_record_t *job =
			find_job_record(ledger.holders[i]->job_id);

		holder_set_gives_headroom(
			ledger.holders[i], resource,
			job && ((job->part_ptr &&
				 _is_listed(list, job->part_ptr->name)) ||
				(job->qos_ptr &&
				 _is_listed(list, job->qos_ptr->name))));
	}
	assoc_mgr_unlock(&locks);
}

struct gathering {
	const struct server_answer *answer;
	struct other_jobs others;
};

static bool _has_checkouts(const struct server_answer *answer, uint32_t uid)
{
	for (size_t i = 0; i < answer->feature_count; i++)
		if (answer_find_user(&answer->features[i], uid))
			return true;
	return false;
}

static int _gather(void *item, void *argument)
{
	struct gathering *gathering = argument;
	job_record_t *job = item;
	struct place *place;

	if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) ||
	    IS_JOB_CONFIGURING(job) || ledger_find(&ledger, job->job_id) ||
	    !_has_checkouts(gathering->answer, job->user_id))
		return 0;
	*(place = mem_zeroed(1, sizeof(*place))) = job_places_of(job);
	APPEND(gathering->others.items, gathering->others.count,
	       (struct claimant){ job->job_id, place,
				  .started_at =
					  clock_from_slurm(job->start_time) });
	return 0;
}

extern void server_reply_take(struct reply *reply)
{
	struct server *server =
		license_server_asked(&ledger, reply->request_id);
	struct gathering gathering = { &reply->answer,
				       { .adopt = adopt_for_checkouts } };

	/* A takeover has replaced the ledger. */
	if (!server) {
		answer_free(&reply->answer);
		return;
	}
	list_for_each_ro(job_list, _gather, &gathering);
	license_server_answered(&ledger, server, &reply->answer,
				&gathering.others);

	for (size_t i = 0; i < ledger.servers.view_count; i++)
		if ((ledger.servers.views[i].server == server) &&
		    ledger.servers.views[i].resource->server.headroom_from)
			_read_headroom_from(ledger.servers.views[i].resource);
	for (size_t i = 0; i < gathering.others.count; i++) {
		free(gathering.others.items[i].place->hosts);
		free((void *) gathering.others.items[i].place);
	}
	free(gathering.others.items);
	status_file_outdate();
}
