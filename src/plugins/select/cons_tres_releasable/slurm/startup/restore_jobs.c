/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/restore_jobs.h"

#include "core/handover/restore.h"
#include "core/verify/license_server.h"
#include "slurm/bookkeeping.h"
#include "slurm/job/comment.h"
#include "slurm/job/job_info.h"
#include "slurm/job/job_nodes.h"
#include "slurm/log/warnings.h"
#include "slurm/startup/earlier_configs.h"
#include "slurm/startup/state_file.h"
#include "slurm/tres/allocs.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

static struct state_file file;
static bool file_is_lost;

/* A resource that has left releasable.conf must still be taken back. */
static void _retire_forgotten_resources(void)
{
	struct record record;
	job_record_t *job;

	FOR_EACH(job, job_list) {
		comment_read(job, &record);
		for (size_t i = 0;
		     restore_is_unfinished(&record) && (i < record.token_count);
		     i++)
			config_find_or_retire(&ledger.config,
					      record.tokens[i].tres);
	}
	for (size_t i = 0; i < file.runs.count; i++)
		for (size_t j = 0; j < file.runs.items[i].token_count; j++)
			config_find_or_retire(
				&ledger.config,
				file.runs.items[i].tokens[j].tres);
	gres_pools_identify(&ledger.config);
}

static void _add_tokens(struct token_list *list, const char *tres, int32_t node,
			uint32_t type, int64_t count)
{
	struct pool pool = { config_find(&ledger.config, tres), node, type };

	tokens_add(list, (struct tokens){ .pool = pool, .count = count });
}

static void _add_at_server(struct token_list *list, const char *tres,
			   int64_t count)
{
	const struct resource *resource = config_find(&ledger.config, tres);

	if (resource && count)
		tokens_add(list, (struct tokens){ pool_at_server(resource),
						  .count = count });
}

static void _restore_job(job_record_t *job)
{
	bool is_active = IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job);
	struct job_times times = {
		.run = SECONDS(job->pre_sus_time),
		.suspended = SECONDS(job->tot_sus_time),
		.changed_at =
			clock_from_slurm(job->suspend_time ? job->suspend_time :
							     job->start_time),
	};
	struct token_list held = { 0 };
	struct record record;
	enum record_result found = comment_read(job, &record);
	struct holder *holder;

	if (is_active || IS_JOB_COMPLETING(job))
		held = allocs_of_job(job);
	if (!held.count && !restore_is_unfinished(&record))
		return;
	/* The job is over, so only its record still has its tokens. */
	for (size_t i = 0,
		    end = (held.count || is_active) ? 0 : record.token_count;
	     i < end; i++)
		_add_tokens(&held, record.tokens[i].tres, ANY_NODE, 0,
			    record.tokens[i].count);
	allocs_read_counts(&held);
	/* What it has had beyond its request is only in its record. */
	for (size_t i = 0; is_active && restore_is_unfinished(&record) &&
			   (i < record.token_count);
	     i++)
		_add_at_server(&held, record.tokens[i].tres,
			       record.tokens[i].count);

	holder = ledger_add(&ledger, job->job_id, &held);
	free(held.items);
	job_info_read_job(holder, job);
	restore_job(&ledger, holder, (found == RECORD_FOUND) ? &record : NULL,
		    times, job->nodes);
	if (IS_JOB_COMPLETING(job))
		job_nodes_note_steps(holder, job);
	if (!holder->charged)
		license_pools_mark(holder, job, false);
	if (found == RECORD_DAMAGED)
		warnings_write(job,
			       "the record of job %u is damaged, or from a "
			       "later release",
			       job->job_id);
}

extern void restore_jobs_read(void)
{
	job_record_t *job;

	file = state_file_read();
	/* With nothing releasable, the file is left for a later start. */
	if ((file_is_lost = file.problem && ledger.config.resource_count))
		state_file_give_up(&file);
	_retire_forgotten_resources();
	if (!ledger.config.resource_count)
		return;
	for (size_t i = 0; i < file.runs.server_count; i++)
		license_server_restore(
			&ledger,
			config_find(&ledger.config, file.runs.servers[i].tres),
			file.runs.servers[i].total,
			file.runs.servers[i].outside);
	FOR_EACH(job, job_list)
		_restore_job(job);
	license_pools_recount();
}

static void _restore_run(const struct saved_run *run)
{
	struct token_list tokens = { 0 };

	for (size_t i = 0; i < run->token_count; i++) {
		const struct saved_tokens *saved = &run->tokens[i];

		_add_tokens(&tokens, saved->tres,
			    saved->node ?
				    job_nodes_status(saved->node, 0).index :
				    ANY_NODE,
			    saved->type, saved->count);
	}
	allocs_read_counts(&tokens);
	restore_run(&ledger, run, &tokens, job_nodes_status);
	free(tokens.items);
}

/* No node has registered yet. Slurm has given those left out no job. */
static void _restore_lost_file(void)
{
	struct token_list pools = { 0 };
	node_record_t *node;
	char **names = NULL;
	size_t count = 0;

	license_pools_all(&pools);
	for (int i = 0; (node = next_node(&i)); i++) {
		if (IS_NODE_FUTURE(node) ||
		    (IS_NODE_POWERED_DOWN(node) && !IS_NODE_DOWN(node)))
			continue;
		APPEND(names, count, node->name);
		gres_pools_on_node(node, &pools);
	}
	restore_lost_file(&ledger, &pools, names, count, job_nodes_status);
	free(pools.items);
	free(names);
}

static void _finish_holder(struct holder *holder)
{
	job_record_t *job = find_job_record(holder->job_id);
	struct record record;

	if (comment_read(job, &record) == RECORD_FOUND)
		restore_from_record_alone(&ledger, holder, &record,
					  file_is_lost, job_nodes_status);
	if ((holder->info.status != STATUS_SUSPENDED) || holder->has_record)
		return;
	job_info_read_holder(holder, job);
	if (restore_unexplained(&ledger, holder))
		warnings_write(job,
			       "job %u is suspended with no usable record; it "
			       "will take its tokens anew before it resumes",
			       job->job_id);
}

extern void restore_jobs_finish(void)
{
	for (size_t i = 0; i < file.runs.count; i++)
		_restore_run(&file.runs.items[i]);
	for (size_t i = 0; i < ledger.holder_count; i++)
		if (!ledger.holders[i]->past_run)
			_finish_holder(ledger.holders[i]);
	earlier_configs_restore(&file.runs.configs);
	if (file_is_lost) {
		bookkeeping_flush();
		_restore_lost_file();
	}
	restore_finish(&ledger);
	/* Even a file that releases nothing replaces the last good one. */
	if (!ledger.config.resource_count && !file.problem &&
	    (file.text || ledger.config.mistake.line))
		state_file_replace();
	state_file_free(&file);
}
