/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A queue of tasks that may block, run by a bounded number of threads. */
#ifndef RELEASABLE_THREAD_POOL_H
#define RELEASABLE_THREAD_POOL_H

#include <pthread.h>

#include "common/util.h"

struct thread_pool {
	int max_threads;
	int max_waiting; /* 0: no limit */

	pthread_mutex_t mutex;
	struct thread_pool_task *first;
	struct thread_pool_task *last;
	int threads;
	int waiting;
};

#define THREAD_POOL(threads, waiting) \
	{ .max_threads = (threads), \
	  .max_waiting = (waiting), \
	  .mutex = PTHREAD_MUTEX_INITIALIZER }

/* Never blocks. False if too many tasks wait, and this one will not run. */
extern bool thread_pool_submit(struct thread_pool *pool, void (*run)(void *),
			       void *argument);

/* Waits until every task is done, but no longer than `limit`. */
extern void thread_pool_wait(struct thread_pool *pool, msec_t limit);

/* Starts a detached thread that takes no signals. */
extern bool thread_pool_start_thread(void *(*run)(void *), void *argument);

#endif
