/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/events.h"

#include "slurm/log/event_log.h"
#include "slurm/job/rank.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

static const char *const event_names[EVENT_COUNT] = {
	[EVENT_START] = "start",	 [EVENT_HOLD] = "hold",
	[EVENT_DRAIN] = "drain",	 [EVENT_RELEASE] = "release",
	[EVENT_LAUNCH] = "launch",	 [EVENT_WAIT] = "wait",
	[EVENT_REACQUIRE] = "reacquire", [EVENT_RESUME] = "resume",
	[EVENT_ROLLBACK] = "rollback",	 [EVENT_END] = "end",
	[EVENT_REBUILD] = "rebuild",
};

static void _add_string(struct text *more, const char *name, const char *value)
{
	text_add(more, ",\"%s\":", name);
	text_add_json(more, value);
}

/* A negative duration stands for none. */
static void _add_seconds(struct text *more, const char *name, msec_t duration)
{
	if (duration < 0)
		text_add(more, ",\"%s\":null", name);
	else
		text_add(more, ",\"%s\":%" PRId64 ".%03d", name,
			 duration / 1000, (int) (duration % 1000));
}

static const char *_account_of(uint32_t job_id)
{
	const job_record_t *job = job_id ? find_job_record(job_id) : NULL;

	return job ? job->account : NULL;
}

static void _add_owner(struct text *more, const struct account *account,
		       const struct resource *resource)
{
	struct share_table *table = shares_find(&ledger.shares, resource);
	const struct account *owner =
		table ? shares_of(&ledger.shares, table, account)->account :
			NULL;

	_add_string(more, "owner", owner ? owner->name : NULL);
}

/* What differs between the lines of a job with several resources. */
static void _add_start_of(struct text *more, const struct holder *holder,
			  const struct resource *resource, int64_t count)
{
	const struct token_alloc *alloc = holder_at_server(holder, resource);

	_add_owner(more, holder->info.account, resource);
	text_add(more, ",\"requested\":%" PRId64,
		 alloc ? alloc->at_server.requested : count);
}

static void _add_start(struct text *more, const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };

	text_add(more, ",\"submit\":%lld",
		 (long long) job->details->submit_time);
	_add_string(more, "name", job->name);
	_add_string(more, "account", job->account);
	_add_string(more, "partition",
		    job->part_ptr ? job->part_ptr->name : job->partition);
	assoc_mgr_lock(&locks);
	_add_string(more, "qos", job->qos_ptr ? job->qos_ptr->name : NULL);
	assoc_mgr_unlock(&locks);
	text_add(more, ",\"rank\":%u,\"cpus\":%u,\"nodes\":%d", rank_of(job),
		 job->total_cpus,
		 job->node_bitmap ? bit_set_count(job->node_bitmap) : 0);
	_add_string(more, "node_list", job->nodes);
	if ((job->time_limit == INFINITE) || (job->time_limit == NO_VAL))
		text_add(more, ",\"time_limit\":null");
	else
		text_add(more, ",\"time_limit\":%lld", job->time_limit * 60LL);
}

static void _add_end(struct text *more, const struct holder *holder,
		     const job_record_t *job)
{
	uint32_t state = job->job_state & JOB_STATE_BASE;
	int status = (job->exit_code == NO_VAL) ? 0 : job->exit_code;

	_add_string(more, "state",
		    (state == JOB_PENDING) ? "REQUEUED" :
					     job_state_string(state));
	_add_seconds(more, "run_seconds", holder->time_run);
	_add_seconds(more, "suspended_seconds", holder->time_suspended);
	text_add(more, ",\"exit_code\":%d",
		 WIFSIGNALED(status) ? (128 + WTERMSIG(status)) :
				       WEXITSTATUS(status));
	_add_seconds(more, "since_resume",
		     holder->resumed_at ? (ledger.now - holder->resumed_at) :
					  -1);
}

static void _add_victims(struct text *more, const struct holder *preemptor)
{
	const char *separator = "";

	text_add(more, ",\"victims\":[");
	for (size_t i = 0, end = ledger_moving(&ledger); i < end; i++) {
		const struct holder *victim = ledger.moving[i];

		if (holder_is_victim_of(victim, preemptor)) {
			text_add(more, "%s%u", separator, victim->job_id);
			separator = ",";
		}
	}
	text_add(more, "]");
}

static void _add_details(struct text *more, const struct effect *effect,
			 const struct holder *holder, const job_record_t *job)
{
	if (effect->event == EVENT_START)
		_add_start(more, job);
	else
		_add_string(more, "phase", phase_names[effect->phase]);

	if ((effect->event == EVENT_HOLD) || (effect->event == EVENT_DRAIN)) {
		_add_string(more, "account", job->account);
		_add_string(more, "other_account", _account_of(effect->other));
	}
	if (effect->event == EVENT_HOLD)
		_add_victims(more, holder);
	else if (effect->event == EVENT_LAUNCH)
		_add_seconds(more, "held_seconds", effect->duration);
	else if ((effect->event == EVENT_RESUME) ||
		 (effect->event == EVENT_RELEASE))
		_add_seconds(more, "suspended_seconds", effect->duration);
	else if (effect->event == EVENT_ROLLBACK)
		_add_string(more, "action",
			    holder->info.is_batch ? "requeue" : "suspend");
	else if (effect->event == EVENT_END)
		_add_end(more, holder, job);
}

static void _tell_slurm_log(const struct event_line *line,
			    const struct effect *effect)
{
	struct text text = { 0 };

	if ((effect->event == EVENT_START) || (effect->event == EVENT_END))
		return;
	text_add(&text, "%s %s=%" PRId64, line->event, line->resource,
		 line->count);
	if (line->cause)
		text_add(&text, " cause=%s", line->cause);
	if (line->other)
		text_add(&text, " other=%u", line->other);
	info("releasable: %pJ %s", line->job, text.chars);
	free(text.chars);
}

extern void events_phase(const struct effect *effect,
			 const struct holder *holder, job_record_t *job)
{
	size_t common;
	struct text more = { 0 };
	struct event_line line = {
		.event = event_names[effect->event],
		.job = job,
		.job_id = job->job_id,
		.cause = cause_names[effect->cause],
		.other = effect->other,
		.with_user = effect->event == EVENT_START,
	};

	_add_details(&more, effect, holder, job);
	common = more.length;
	for (size_t i = 0; i < holder->alloc_count; i++) {
		if (!(line.count = holder_resource_count(holder, i)))
			continue;
		line.resource = holder->allocs[i].pool.resource->tres;
		more.length = common;
		if (effect->event == EVENT_START)
			_add_start_of(&more, holder,
				      holder->allocs[i].pool.resource,
				      line.count);
		line.more = more.chars;
		_tell_slurm_log(&line, effect);
		event_log_write(&line);
	}
	free(more.chars);
}

extern void events_memory(const struct effect *effect,
			  const struct holder *holder, job_record_t *job)
{
	struct text more = { 0 };
	struct event_line line = { .event = "memory",
				   .job = job,
				   .job_id = job->job_id };

	if (effect->swap == SWAP_DONE) {
		info("releasable: %pJ has given up %u MB of memory", job,
		     holder->saved.swapped);
		text_add(&more, ",\"mb\":%u", holder->saved.swapped);
	} else {
		info("releasable: the memory of %pJ cannot be lent: %s", job,
		     swap_names[effect->swap]);
		_add_string(&more, "swap", swap_names[effect->swap]);
	}
	_add_seconds(&more, "duration", effect->duration);
	line.more = more.chars;
	for (size_t i = 0; i < holder->alloc_count; i++) {
		line.resource = holder->allocs[i].pool.resource->tres;
		if ((line.count = holder_resource_count(holder, i)))
			event_log_write(&line);
	}
	free(more.chars);
}

extern void events_hook(const struct hook_task *run)
{
	const struct program_result *outcome = &run->outcome;
	char *summary = hook_call_summary(&run->call, outcome);
	struct text more = { 0 }, output = { 0 };
	struct event_line line = {
		.event = "hook",
		.job = find_job_record(run->result.job_id),
		.job_id = run->result.job_id,
		.resource = run->call.resource,
		.count = run->call.count,
		.cause = run->call.cause,
		.other = run->call.other,
	};

	if (run->result.outcome == HOOK_SUCCEEDED)
		info("releasable: %s", summary);
	else
		error("releasable: %s", summary);

	_add_string(&more, "hook", run->call.hook);
	_add_string(&more, "node", run->call.node);
	if (outcome->exited)
		text_add(&more, ",\"status\":%d", outcome->status);
	else
		text_add(&more, ",\"status\":null");
	_add_seconds(&more, "seconds", outcome->duration);
	text_add(&output, "%s%s", outcome->out, outcome->err);
	_add_string(&more, "output", output.chars);
	_add_string(&more, "problem",
		    outcome->problem[0] ? outcome->problem : NULL);
	line.more = more.chars;
	event_log_write(&line);
	free(output.chars);
	free(more.chars);
	free(summary);
}

/* Returns the first. */
static const struct candidate *_add_chosen(struct text *more,
					   const struct token_request *request)
{
	const struct candidate *first = NULL;
	struct text accounts = { 0 };

	text_add(more, ",\"victims\":[");
	text_add(&accounts, "],\"victim_accounts\":[");
	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct candidate *candidate = &request->candidates[i];

		if (!candidate->chosen)
			continue;
		text_add(more, "%s%u", first ? "," : "",
			 candidate->holder->job_id);
		text_add(&accounts, "%s", first ? "," : "");
		text_add_json(&accounts,
			      _account_of(candidate->holder->job_id));
		first = first ? first : candidate;
	}
	text_add(more, "%s]", accounts.chars);
	free(accounts.chars);
	return first;
}

extern void events_observed(const struct pending_job *pending)
{
	const struct token_list *wants = &pending->wants;
	struct text more = { 0 };
	const struct candidate *first = _add_chosen(&more, &pending->request);
	struct event_line line = {
		.event = "observe",
		.job = pending->job,
		.job_id = pending->job->job_id,
		.cause = cause_names[(first && first->is_owed) ?
					     CAUSE_OWNER :
					     CAUSE_PREEMPTED],
		.other = first ? first->holder->job_id : 0,
	};
	size_t common;

	_add_string(&more, "account", pending->job->account);
	common = more.length;
	info("releasable: Mode=Observe: %pJ would take tokens from job %u",
	     pending->job, line.other);
	for (size_t i = 0; i < wants->count; i++) {
		more.length = common;
		_add_owner(&more, pending->request.taker.account,
			   wants->items[i].pool.resource);
		line.more = more.chars;
		line.resource = wants->items[i].pool.resource->tres;
		if ((line.count = tokens_of_resource(wants, i)))
			event_log_write(&line);
	}
	free(more.chars);
}

extern void events_shares(const struct resource *resource)
{
	const struct share_table *table = shares_find(&ledger.shares, resource);

	for (size_t i = 0; i < resource->owners.count; i++) {
		const struct share *share = &table->items[i];
		const struct account *parent = share->parent->account;
		struct text more = { 0 };

		_add_string(&more, "account", share->account->name);
		_add_string(&more, "parent", parent ? parent->name : NULL);
		text_add(&more, ",\"pool\":%" PRId64, table->whole.size);
		event_log_write(
			&(struct event_line){ .event = "share",
					      .resource = resource->tres,
					      .count = share->size,
					      .more = more.chars });
		free(more.chars);
	}
}

static int64_t _pool_size(const struct resource *resource)
{
	struct tokens license = { .pool = { resource, ANY_NODE, 0 } };
	struct token_list pools = { 0 };
	node_record_t *node;
	int64_t size = 0;

	if (!resource->is_gres) {
		license_pools_read(&license);
		return license.total;
	}
	for (int i = 0; (node = next_node(&i)); i++)
		gres_pools_on_node(node, &pools);
	for (size_t i = 0; i < pools.count; i++)
		if (pools.items[i].pool.resource == resource)
			size += pools.items[i].total;
	free(pools.items);
	return size;
}

extern void events_loaded(void)
{
	const struct config *config = &ledger.config;
	struct event_line line = { .event = "load", .count = -1 };
	struct text more = { 0 };
	size_t releasable = 0;

	_add_string(&more, "mode", mode_names[config->mode]);
	_add_string(&more, "version", RELEASABLE_VERSION);
	_add_string(&more, "slurm", SLURM_VERSION_STRING);
	line.more = more.chars;
	for (size_t i = 0; i < config->resource_count; i++) {
		/* One that only a record names is on no line. */
		if (config->resources[i]->retired &&
		    (!config->resources[i]->line ||
		     resource_is_verified(config->resources[i])))
			continue;
		line.resource = config->resources[i]->tres;
		line.count = _pool_size(config->resources[i]);
		event_log_write(&line);
		releasable++;
	}
	if (!releasable)
		event_log_write(&line);
	info("releasable: version %s, Mode=%s, resources: %zu",
	     RELEASABLE_VERSION, mode_names[config->mode], releasable);
	free(more.chars);
}
