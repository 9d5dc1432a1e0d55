/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "suspension.h"

#include <fcntl.h>

#include "node_hooks.h"

#define LOCK_FILE "releasable.lock"

/* The job's two bytes in the lock file. */
enum byte { TURN, STOPPED };

/* Never closed: closing any descriptor of the file would drop our locks. */
static int lock_fd = -1;
static bool is_stopped;

static struct flock _range(const stepd_step_rec_t *step, enum byte byte,
			   short type)
{
	return (struct flock){
		.l_type = type,
		.l_whence = SEEK_SET,
		.l_start = (2 * (off_t) step->step_id.job_id) + byte,
		.l_len = 1,
	};
}

static void _lock(const stepd_step_rec_t *step, enum byte byte, short type)
{
	struct flock range = _range(step, byte, type);

	while (fcntl(lock_fd, F_SETLKW, &range) && (errno == EINTR))
		;
}

static bool _another_is_stopped(const stepd_step_rec_t *step)
{
	struct flock range = _range(step, STOPPED, F_WRLCK);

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

/* The batch step has the job's own environment, and the extern step has none.
 */
static void _let_better_steps_go_first(const stepd_step_rec_t *step)
{
	if (step->step_id.step_id == SLURM_EXTERN_CONT)
		usleep(200000);
	else if (!step->batch)
		usleep(50000);
}

extern void suspension_begin(stepd_step_rec_t *step)
{
	struct config config;

	if (is_stopped || !node_hooks_load(&config, step))
		return;
	_open_lock_file();
	_let_better_steps_go_first(step);

	_lock(step, TURN, F_WRLCK);
	is_stopped = !_another_is_stopped(step);
	if (is_stopped)
		node_hooks_run(&config, HOOK_PRE_SUSPEND, step);
	/* Unless it is alone, the extern step leaves PostResume to the others.
	 */
	is_stopped |= step->step_id.step_id != SLURM_EXTERN_CONT;
	if (is_stopped)
		_lock(step, STOPPED, F_RDLCK);
	_lock(step, TURN, F_UNLCK);
	config_free(&config);
}

extern void suspension_end(stepd_step_rec_t *step)
{
	struct config config;

	if (!is_stopped)
		return;
	is_stopped = false;
	if (step->batch)
		usleep(50000); /* so that it is the last, and runs the hook */

	_lock(step, TURN, F_WRLCK);
	_lock(step, STOPPED, F_UNLCK);
	if (!_another_is_stopped(step) && node_hooks_load(&config, step)) {
		node_hooks_run(&config, HOOK_POST_RESUME, step);
		config_free(&config);
	}
	_lock(step, TURN, F_UNLCK);
}
