/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A queue of tasks that may block, run by a bounded number of threads. */
#ifndef RELEASABLE_LANE_H
#define RELEASABLE_LANE_H

#include <pthread.h>

#include "../core/base.h"

struct lane {
	int most_threads;
	int most_waiting; /* 0: no limit */

	pthread_mutex_t mutex;
	struct lane_task *first;
	struct lane_task *last;
	int threads;
	int waiting;
};

#define LANE(threads, waiting) \
	{ .most_threads = (threads), \
	  .most_waiting = (waiting), \
	  .mutex = PTHREAD_MUTEX_INITIALIZER }

/* Never blocks. False if too many tasks wait, and this one will not run. */
extern bool lane_submit(struct lane *lane, void (*run)(void *), void *argument);

extern bool lane_is_idle(struct lane *lane);

/* Starts a detached thread that takes no signals. */
extern bool lane_start_thread(void *(*run)(void *), void *argument);

#endif
