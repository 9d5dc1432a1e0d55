/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "suspension.h"

#include <fcntl.h>

#include "job_tokens.h"
#include "node_config.h"
#include "node_hooks.h"
#include "report.h"

#define LOCK_FILE "releasable.lock"

/* Long enough for the controller's questions after a resume. */
#define RESUME_REPORT_LIFETIME SECONDS(60)

/* The job's bytes in the lock file. The first two are side by side. */
enum byte { TURN, STOPPED, FAILED, ASKING, HAS_TOKENS, HAS_NONE };
#define JOB_IDS ((off_t) UINT32_MAX + 1)

/* Never closed: closing any descriptor of the file would drop our locks. */
static int lock_fd = -1;
static bool is_suspended;
static bool has_tokens;
static bool is_stopped; /* it has the STOPPED byte */
static struct config suspended_with;

static struct flock _range(const stepd_step_rec_t *step, enum byte byte,
			   short type)
{
	off_t job = step->step_id.job_id;

	return (struct flock){
		.l_type = type,
		.l_whence = SEEK_SET,
		.l_start = (byte >= FAILED) ? ((byte * JOB_IDS) + job) :
					      ((2 * job) + byte),
		.l_len = 1,
	};
}

static void _lock(const stepd_step_rec_t *step, enum byte byte, short type)
{
	struct flock range = _range(step, byte, type);

	while (fcntl(lock_fd, F_SETLKW, &range) && (errno == EINTR))
		;
}

static bool _another_has(const stepd_step_rec_t *step, enum byte byte)
{
	struct flock range = _range(step, byte, F_WRLCK);

	return !fcntl(lock_fd, F_GETLK, &range) && (range.l_type != F_UNLCK);
}

static void _open_lock_file(void)
{
	char *path;

	if (lock_fd >= 0)
		return;
	path = xstrdup_printf("%s/" LOCK_FILE, conf->spooldir);
	if ((lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0)
		error("releasable: cannot open %s, so each step runs the "
		      "hooks: %m",
		      path);
	xfree(path);
}

/* One step asks the controller for all of the node's. */
static bool _has_tokens(const stepd_step_rec_t *step)
{
	bool answer;

	_lock(step, ASKING, F_WRLCK);
	answer = _another_has(step, HAS_TOKENS) ||
		 (!_another_has(step, HAS_NONE) &&
		  job_tokens_exist(step, &suspended_with));
	_lock(step, answer ? HAS_TOKENS : HAS_NONE, F_RDLCK);
	_lock(step, ASKING, F_UNLCK);
	return answer;
}

/* The batch step has the job's own environment, and the extern step has none.
 */
static void _let_better_steps_go_first(const stepd_step_rec_t *step)
{
	if (step->step_id.step_id == SLURM_EXTERN_CONT)
		usleep(200000);
	else if (!step->batch)
		usleep(50000);
}

static void _stop_in_turn(const stepd_step_rec_t *step)
{
	bool is_first = !_another_has(step, STOPPED);
	bool has_failed = is_first ? !node_hooks_run(&suspended_with,
						     HOOK_PRE_SUSPEND, step) :
				     _another_has(step, FAILED);

	/* Every step reports it, as the one that ran the hook may end. */
	if (has_failed)
		report_add_flag(NODE_PRE_SUSPEND_FAILED);
	/* Unless it is alone, the extern step leaves PostResume to others. */
	is_stopped = is_first || (step->step_id.step_id != SLURM_EXTERN_CONT);
	if (is_stopped)
		_lock(step, STOPPED, F_RDLCK);
	if (is_stopped && has_failed)
		_lock(step, FAILED, F_RDLCK);
}

extern void suspension_begin(stepd_step_rec_t *step)
{
	if (is_suspended)
		return;
	is_suspended = true;
	report_begin(NEVER);
	config_free(&suspended_with);
	if (!node_config_load(&suspended_with))
		report_add_flag(NODE_HAS_NO_CONFIG);
	_open_lock_file();
	has_tokens = _has_tokens(step);
	if (!has_tokens || !node_hooks_exist(&suspended_with))
		return;
	_let_better_steps_go_first(step);

	_lock(step, TURN, F_WRLCK);
	_stop_in_turn(step);
	_lock(step, TURN, F_UNLCK);
}

extern void suspension_end(stepd_step_rec_t *step)
{
	if (!is_suspended)
		return;
	is_suspended = false;
	_lock(step, has_tokens ? HAS_TOKENS : HAS_NONE, F_UNLCK);
	report_begin(RESUME_REPORT_LIFETIME);
	if (!is_stopped)
		return;
	is_stopped = false;
	if (step->batch)
		usleep(50000); /* so that it is the last, and runs the hook */

	_lock(step, TURN, F_WRLCK);
	_lock(step, STOPPED, F_UNLCK);
	_lock(step, FAILED, F_UNLCK);
	if (!_another_has(step, STOPPED))
		node_hooks_run(&suspended_with, HOOK_POST_RESUME, step);
	_lock(step, TURN, F_UNLCK);
}

extern bool suspension_has_tokens(void)
{
	return is_suspended && has_tokens;
}
