/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lent_memory.h"

#include "common/config_file.h"
#include "job_tokens.h"
#include "swap_out.h"
#include "tracker.h"

#define MB (1024 * 1024)
#define ASK_INTERVAL SECONDS(1)
#define POLL_USEC 10000

/* For the thread to put the limits back, and to leave Slurm's code. */
#define END_PATIENCE SECONDS(5)

/* These do not change while there is a thread, which may outlive the step. */
static stepd_step_rec_t step_ids;
static bool site_lent_at_start;

/* Never held while the thread waits for the controller or a disk. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct job_cgroup cgroup; /* found once, and kept */
static bool is_stopped;
static bool has_thread;
static bool is_thread_wanted; /* not once the step has thawed */
static enum swap state;

static bool _lends(const struct config *config)
{
	for (size_t i = 0; i < config->resource_count; i++)
		if (config->resources[i]->lend_memory)
			return true;
	return false;
}

/* The key may be newer than the suspension. Without a good file, ask. */
static bool _site_may_lend(void)
{
	char *path = get_extra_conf_path(CONFIG_FILE_NAME);
	struct conf_error mistake;
	struct config config;
	bool may =
		!config_file_read(&config, path, &mistake) || _lends(&config);

	config_free(&config);
	xfree(path);
	return may;
}

static bool _goes_on(void)
{
	bool goes_on;

	pthread_mutex_lock(&mutex);
	goes_on = is_thread_wanted;
	pthread_mutex_unlock(&mutex);
	return goes_on;
}

static bool _controller_wants_it(void)
{
	static msec_t next_question;
	struct record record;
	job_info_t *job;

	while ((node_now() < next_question) && _goes_on())
		usleep(POLL_USEC);
	if (!_goes_on())
		return false;
	next_question = node_now() + ASK_INTERVAL;
	slurm_free_job_info_msg(job_tokens_ask(&step_ids, &record, &job));
	return record.saved.flags & FLAG_SWAP;
}

static void _set_state(enum swap new_state)
{
	pthread_mutex_lock(&mutex);
	if (is_thread_wanted)
		state = new_state;
	pthread_mutex_unlock(&mutex);
}

/* Under linuxproc the job's owner could continue a process, and refill it. */
static bool _has_cgroup(void)
{
	bool has;

	pthread_mutex_lock(&mutex);
	has = TRACKER_IS_CGROUP && (cgroup.job || job_cgroup_find(&cgroup));
	pthread_mutex_unlock(&mutex);
	return has;
}

static void _move(void)
{
	if (!_has_cgroup()) {
		TELL("cannot lend memory: that needs "
		     "proctrack/cgroup_releasable on cgroup v2");
		_set_state(SWAP_NO_CGROUP);
		return;
	}
	_set_state(SWAP_UNDER_WAY);
	_set_state(swap_out(&cgroup, _goes_on));
}

static void *_ask_and_move(void *unused)
{
	if (_site_may_lend() && _controller_wants_it())
		_move();
	pthread_mutex_lock(&mutex);
	has_thread = false;
	pthread_mutex_unlock(&mutex);
	return unused;
}

/* If it fails, the next listing tries again. */
static void _start_thread(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, _ask_and_move, NULL))
		return;
	pthread_detach(thread);
	has_thread = is_thread_wanted = true;
}

extern void lent_memory_report(struct step_report *report)
{
	int64_t bytes = NOT_READ;

	pthread_mutex_lock(&mutex);
	if (is_stopped && !has_thread && (state == SWAP_NOT_ASKED))
		_start_thread();
	report->swap = state;
	if (state && cgroup.job)
		bytes = job_cgroup_number(cgroup.job, "memory.current", NULL);
	pthread_mutex_unlock(&mutex);

	if (bytes != NOT_READ)
		report->resident = (bytes + MB - 1) / MB;
	else if (report->swap && (report->swap < FIRST_SWAP_FAILURE))
		report->swap = SWAP_FAILED;
}

extern void lent_memory_stopped(void)
{
	pthread_mutex_lock(&mutex);
	is_stopped = true;
	pthread_mutex_unlock(&mutex);
}

extern void lent_memory_thaws(void)
{
	pthread_mutex_lock(&mutex);
	is_stopped = is_thread_wanted = false;
	state = SWAP_NOT_ASKED;
	pthread_mutex_unlock(&mutex);
}

extern void lent_memory_step_begins(const stepd_step_rec_t *step,
				    const struct config *config)
{
	if (step_ids.step_id.job_id)
		return;
	step_ids.step_id = step->step_id;
	site_lent_at_start = _lends(config);
}

static bool _has_thread(void)
{
	bool has;

	pthread_mutex_lock(&mutex);
	has = has_thread;
	pthread_mutex_unlock(&mutex);
	return has;
}

extern void lent_memory_step_ends(void)
{
	msec_t deadline = node_now() + END_PATIENCE;

	lent_memory_thaws();
	while (_has_thread() && (node_now() < deadline))
		usleep(POLL_USEC);
	/*
	 * The files that the step leaves in /dev/shm stay under its limit,
	 * which nobody can lift once its folder has gone. The job's limit
	 * remains.
	 */
	if (site_lent_at_start && _has_cgroup())
		job_cgroup_set(cgroup.user, "memory.swap.max", "max");
}
