/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/pass.h"
#include "core/handover/restore.h"
#include "core/verify/license_server.h"
#include "world.h"

extern void restart_save(void)
{
	/* A limit: Slurm can save a job's last node leaving before a pass. */
	plugin_read_facts();
	FOR_EACH(job, world.jobs) {
		if (job->record_changed)
			job->slurm.comment =
				job->has_record ? world_keep(record_replace(
							  NULL, &job->record)) :
						  NULL;
		job->record_changed = false;
		job->on_disk = job->slurm;
		FOR_EACH_NODE(node, ALL_NODES)
			job->on[node].is_unsaved = false;
	}
	FOR_EACH_NODE(node, ALL_NODES)
		world.nodes[node].is_down_on_disk = world.nodes[node].is_down;
}

static void _lose_what_a_crash_loses(struct job *job)
{
	bool has_run_again = job->slurm.restarts != job->on_disk.restarts;

	job->slurm = job->on_disk;
	job->execs_at = min64(job->execs_at, job->launched_at);
	FOR_EACH_NODE(node, ALL_NODES) {
		struct presence *on = &job->on[node];
		bool is_known =
			is_active(job) && (job->slurm.nodes & BIT(node));

		/* A limit: a stop that missed its task can be lost. */
		if (on->stop_missed && (on->tasks == WORKING))
			on->tasks = STOPPED;
		on->stop_missed = false;
		/* A limit: a later run can be taken for the saved one. */
		if (has_run_again && is_active(job))
			on->run = job->runs;
		on->is_stray |= on->is_unsaved && !is_known;
	}
}

static void _load_configuration(void)
{
	static const int gres_nodes[POOLS] = { ANY_NODE, 0, 1 };
	struct site site = {
		.looks_at_starts = one_in(2),
		.can_swap = true,
		.memory_of = memory_of_node,
		.message_timeout = SECONDS(10),
		.batch_start_timeout = SECONDS(10),
	};
	struct conf_error error;
	struct config config;

	CHECK(config_parse(&config, world.config, strlen(world.config),
			   &error));
	ledger_free(&world.ledger);
	ledger_init(&world.ledger, &config, site);
	ledger_set_time(&world.ledger, world.now);
	owners_describe();
	for (int pool = 0; pool < POOLS; pool++)
		world.pools[pool] =
			(struct pool){ world.ledger.config.resources[pool > 0],
				       gres_nodes[pool], 0 };
}

static void _restore_job(struct job *job)
{
	bool is_allocated = is_active(job) || (job->slurm.state == COMPLETING);
	struct holder *holder;

	if (!is_allocated && !restore_is_unfinished(&job->record))
		return;
	holder = plugin_add_holder(job);
	plugin_read_facts();
	job->announced = job->record.saved.phase;
	restore_job(&world.ledger, holder,
		    job->has_record ? &job->record : NULL,
		    (struct job_times){ .changed_at = job->slurm.started_at },
		    NULL);
	if (job->slurm.state == COMPLETING)
		plugin_note_steps(holder);
	if (job->slurm.state == SUSPENDED)
		pass_gang_was_refused(&world.ledger, job->id);
	job->charged = holder->charged && is_allocated;
	job->announced = holder->saved.phase;
}

static void _restore_run(const struct saved_run *run)
{
	int64_t counts[POOLS] = { 0 };
	struct tokens room[POOLS];
	struct token_list tokens;

	for (size_t i = 0; i < run->token_count; i++) {
		const char *node = run->tokens[i].node;

		counts[node ? (1 + plugin_node_status(node, 0).index) : 0] =
			run->tokens[i].count;
	}
	tokens = plugin_tokens(counts, room);
	restore_run(&world.ledger, run, &tokens, plugin_node_status);
}

static void _restore_state_file(const char *saved)
{
	static const int64_t every_pool[POOLS] = { 1, 1, 1 };
	char *text = mem_copy_string(saved);
	struct tokens room[POOLS];
	struct token_list pools = plugin_tokens(every_pool, room);
	struct saved_runs runs = { 0 };
	struct record record;
	int line;

	if (text)
		CHECK_TEXT(state_parse(text, strlen(text), 0, &runs, &line),
			   NULL);
	for (size_t i = 0; i < runs.server_count; i++)
		license_server_restore(
			&world.ledger,
			config_find(&world.ledger.config, runs.servers[i].tres),
			runs.servers[i].total, runs.servers[i].outside);
	for (size_t i = 0; i < runs.count; i++)
		_restore_run(&runs.items[i]);
	FOR_EACH(job, world.jobs)
		if (plugin_holder(job) &&
		    (record_parse(job->slurm.comment, &record) == RECORD_FOUND))
			restore_from_record_alone(&world.ledger,
						  plugin_holder(job), &record,
						  !text, plugin_node_status);
	if (!text) {
		world.tally.lost_files++;
		restore_lost_file(&world.ledger, &pools,
				  (char *const *) node_names, NODES,
				  plugin_node_status);
	}
	state_free_runs(&runs);
	free(text);
}

extern void restart_controller(bool after_crash)
{
	bool is_complete = !after_crash && !world.ledger.recovering;
	const char *state_file;

	SAY("controller starts%s", after_crash ? " after a crash" : "");
	if (!after_crash)
		restart_save();
	world.changes++;
	state_file = world.state_file;
	if (!world.is_calm && one_in(12)) {
		SAY("its state file is damaged");
		state_file = NULL;
	}
	_load_configuration();
	restore_begin(&world.ledger, is_complete, true);
	FOR_EACH_NODE(node, ALL_NODES)
		world.nodes[node].is_down = world.nodes[node].is_down_on_disk;
	FOR_EACH(job, world.jobs) {
		if (after_crash)
			_lose_what_a_crash_loses(job);
		job->has_record = record_parse(job->slurm.comment,
					       &job->record) == RECORD_FOUND;
		CHECK(job->has_record == !!job->slurm.comment);
		job->in_gang = is_active(job) && !job->slurm.priority_is_zero;
		/* Gang's attempt to resume it was refused. */
		job->gang_suspended_it = false;
		job->record_changed = job->charged = job->script_reported =
			false;
	}
	FOR_EACH(job, world.jobs) {
		/* Gang scheduling starts before the ledger is there. */
		if ((job->slurm.state == RUNNING) && job->slurm.launched &&
		    slurm_outranker(job)) {
			job->slurm.state = SUSPENDED;
			job->gang_suspended_it = true;
			nodes_expect(SUSPEND_ARRIVES, job, job->slurm.nodes);
		}
		if (job->slurm.state == COMPLETING)
			nodes_expect(KILL_ARRIVES, job,
				     job->slurm.completing_on);
	}
	FOR_EACH(job, world.jobs)
		_restore_job(job);
	_restore_state_file(state_file);
	restore_finish(&world.ledger);
	plugin_keep_books();
	if (!is_complete) {
		world.all_have_registered = false;
		nodes_expect(ALL_HAVE_REGISTERED, NULL, BIT(0));
	}
	world.wants_schedule = true;
}
