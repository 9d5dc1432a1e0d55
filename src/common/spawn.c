/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CANNOT_RUN 127
#define STATUS_FD 3

struct pipes {
	int out[2];
	int err[2];
	int status[2];
};

/* From here to spawn_start(), only calls that are safe after vfork(). */

static void _give_up(const char *message)
{
	ssize_t ignored = write(STDERR_FILENO, message, strlen(message));

	(void) ignored;
	_exit(CANNOT_RUN);
}

static void _close_from(int first)
{
	struct rlimit limit;

#ifdef SYS_close_range
	if (!syscall(SYS_close_range, first, ~0U, 0))
		return;
#endif
	getrlimit(RLIMIT_NOFILE, &limit);
	for (rlim_t fd = first; fd < limit.rlim_cur; fd++)
		close(fd);
}

static void _leave_daemon(const struct pipes *pipes)
{
	struct sigaction standard = { .sa_handler = SIG_DFL };
	sigset_t none;

	for (int signal = 1; signal < NSIG; signal++)
		sigaction(signal, &standard, NULL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	dup2(pipes->out[1], STDOUT_FILENO);
	dup2(pipes->err[1], STDERR_FILENO);
	dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
}

static void _execute(const struct program *program, char *const *arguments)
{
	_close_from(STATUS_FD);
	if (chdir(program->folder ? program->folder : "/") && chdir("/tmp"))
		_give_up("cannot enter the job's folder, nor /tmp\n");
	execve(arguments[0], arguments, program->environment);
	_give_up((errno == EACCES) ? "cannot execute it: permission denied\n" :
				     "cannot execute it; does it start with a "
				     "valid #! line?\n");
}

static void _become(const struct identity *user)
{
	/* A slurmd that is not root runs only its own user's jobs. */
	if (getuid() && (getuid() == user->uid))
		return;
	if (seteuid(0) ||
	    syscall(SYS_setgroups, user->group_count, user->groups) ||
	    setresgid(user->gid, user->gid, user->gid) ||
	    setresuid(user->uid, user->uid, user->uid))
		_give_up("cannot become the job's user\n");
}

/* slurmstepd reaps every child of its own, so a go-between reports the status.
 */
static void _supervise(const struct program *program, char *const *arguments,
		       const struct pipes *pipes)
{
	bool is_prepared;
	int status;
	pid_t pid;

	_leave_daemon(pipes);
	is_prepared = !program->prepare || program->prepare(program->context);
	dup2(pipes->status[1], STATUS_FD);
	_close_from(STATUS_FD + 1);
	if (!(pid = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0))) {
		if (!is_prepared)
			_give_up("cannot join the job's namespace\n");
		_become(program->user);
		_execute(program, arguments);
	}
	if ((pid < 0) || (waitpid(pid, &status, 0) < 0) ||
	    (write(STATUS_FD, &status, sizeof(status)) < 0))
		_exit(CANNOT_RUN);
	_exit(0);
}

static pid_t _fork(const struct program *program, char *const *arguments,
		   const struct pipes *pipes)
{
	pid_t pid;

	if (program->user) {
		if (!(pid = fork()))
			_supervise(program, arguments, pipes);
	} else if (!(pid = vfork())) {
		/* fork() would stall a large controller while it copies pages.
		 */
		_leave_daemon(pipes);
		_execute(program, arguments);
	}
	return pid;
}

static void _close(int fd)
{
	if (fd >= 0)
		close(fd);
}

extern bool spawn_start(const struct program *program, char *const *arguments,
			struct child *child)
{
	struct pipes pipes = { { -1, -1 }, { -1, -1 }, { -1, -1 } };
	sigset_t all, before;
	int cause;

	child->pid = -1;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if (!pipe2(pipes.out, O_CLOEXEC) && !pipe2(pipes.err, O_CLOEXEC) &&
	    (!program->user || !pipe2(pipes.status, O_CLOEXEC | O_NONBLOCK)))
		child->pid = _fork(program, arguments, &pipes);
	cause = errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);

	_close(pipes.out[1]);
	_close(pipes.err[1]);
	_close(pipes.status[1]);
	child->out = pipes.out[0];
	child->err = pipes.err[0];
	child->status_pipe = pipes.status[0];
	if (child->pid < 0)
		spawn_close(child);
	errno = cause;
	return child->pid > 0;
}

extern bool spawn_has_ended(struct child *child, int *status)
{
	ssize_t got;

	if (child->status_pipe < 0) {
		if ((got = waitpid(child->pid, status, WNOHANG)) < 0)
			*status = -1;
		return got != 0;
	}

	if (((got = read(child->status_pipe, status, sizeof(*status))) < 0) &&
	    ((errno == EAGAIN) || (errno == EINTR)))
		return false;
	if (got != sizeof(*status))
		*status = -1;
	waitpid(child->pid, NULL, 0);
	return true;
}

extern void spawn_close(struct child *child)
{
	_close(child->out);
	_close(child->err);
	_close(child->status_pipe);
	child->out = child->err = child->status_pipe = -1;
}
