/*
 * A replayed job. It ends after a number of seconds in which it was not
 * stopped, and logs when it ran. It runs on the real clock.
 *
 * It is the interpreter of an empty batch script. All times are real seconds.
 */

#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* The most progress that is lost when SIGSTOP comes with no warning. */
#define TICK 0.1

enum {
	ARG_INDEX = 2,
	ARG_SECONDS,
	ARG_MOST_LAUNCH, /* how much of its launch may count as run time */
	ARG_SPEED,
	ARG_ZERO, /* when Slurm's clock would have shown 0 */
	ARG_OUTLASTS, /* a job that must have begun before this one ends */
	ARG_PATIENCE, /* how long to run on for that */
	ARG_COUNT
};

static int log_fd, progress_fd;
static const char *job_index;

static double _now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

static void _log(const char *what, double time)
{
	dprintf(log_fd, "%s %s %.6f\n", job_index, what, time);
}

/* For the player, should SIGSTOP come before the stop is logged. */
static void _show_progress(double counted)
{
	lseek(progress_fd, 0, SEEK_SET);
	dprintf(progress_fd, "%10d %20.6f", (int) getpid(), counted);
}

static int _wait(const sigset_t *signals, double seconds)
{
	struct timespec timeout = { .tv_nsec = seconds * 1e9 };

	return sigtimedwait(signals, NULL, &timeout);
}

static bool _was_continued(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGCONT);
}

/*
 * A trace's run time begins when Slurm starts the job, so it includes the
 * launch. Counting that twice would add up along a queue.
 */
static double _launch_seconds(double now, char **argv)
{
	const char *start = getenv("SLURM_JOB_START_TIME");
	double most = atof(argv[ARG_MOST_LAUNCH]), seconds;

	if (!start)
		return 0;
	seconds = now - atof(argv[ARG_ZERO]);
	seconds -= atof(start) / atof(argv[ARG_SPEED]);
	return seconds < 0 ? 0 : seconds > most ? most : seconds;
}

int main(int argc, char **argv)
{
	sigset_t signals;
	double counted, left, done, continued = 0;
	bool stopped = false, ran_on = false;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTSTP);
	sigaddset(&signals, SIGCONT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);

	log_fd = open("jobs.log", O_WRONLY | O_APPEND);
	if (argc != ARG_COUNT || log_fd < 0 || chdir("begun"))
		return 2;
	job_index = argv[ARG_INDEX];
	counted = _now();
	left = atof(argv[ARG_SECONDS]) - _launch_seconds(counted, argv);
	if (left < 0)
		left = 0;
	progress_fd = creat(job_index, 0644);
	_show_progress(counted);
	_log("begin", counted);

	for (;;) {
		bool working = !stopped && left > 0 && left < TICK;
		int signal;
		double now;

		if (!stopped && left <= 0) {
			if (!access(argv[ARG_OUTLASTS], F_OK) ||
			    -left > atof(argv[ARG_PATIENCE]))
				break;
			ran_on = true;
		}
		signal = _wait(&signals, working ? left : TICK);
		now = _now();

		/* After a SIGCONT, any part of that time may have been a stop.
		 */
		if (!stopped && signal != SIGCONT && !_was_continued()) {
			left -= now - counted;
			_show_progress(counted = now);
		}
		if (signal == SIGTERM) {
			_log("killed", counted);
			return 1;
		}
		if (!stopped && (signal == SIGTSTP || signal == SIGCONT)) {
			_log("stop", counted);
			stopped = true;
		}
		if (signal == SIGCONT) {
			_show_progress(continued = counted = now);
			_log("continue", now);
			stopped = false;
		}
	}
	/* A late wake-up is the machine's lag, not the job's work. */
	done = ran_on ? counted : counted + left;
	_log("done", done > continued ? done : continued);
	return 0;
}
