/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/thread_pool.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define STACK_SIZE (1024 * 1024)
#define IDLE_POLL 10

struct thread_pool_task {
	struct thread_pool_task *next;
	void (*run)(void *);
	void *argument;
};

static void *_work(void *argument)
{
	struct thread_pool *pool = argument;
	struct thread_pool_task *task;

	pthread_mutex_lock(&pool->mutex);
	while ((task = pool->first)) {
		pool->first = task->next;
		pool->waiting--;
		pthread_mutex_unlock(&pool->mutex);
		task->run(task->argument);
		free(task);
		pthread_mutex_lock(&pool->mutex);
	}
	pool->threads--;
	pthread_mutex_unlock(&pool->mutex);
	return NULL;
}

extern bool thread_pool_start_thread(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all, before;
	pthread_t thread;
	int rc;

	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	rc = pthread_create(&thread, &attributes, run, argument);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	pthread_attr_destroy(&attributes);
	return !rc;
}

extern bool thread_pool_submit(struct thread_pool *pool, void (*run)(void *),
			       void *argument)
{
	struct thread_pool_task *task;

	pthread_mutex_lock(&pool->mutex);
	if (pool->max_waiting && (pool->waiting >= pool->max_waiting)) {
		pthread_mutex_unlock(&pool->mutex);
		return false;
	}
	task = mem_zeroed(1, sizeof(*task));
	task->run = run;
	task->argument = argument;
	*(pool->first ? &pool->last->next : &pool->first) = task;
	pool->last = task;
	pool->waiting++;
	/* If no thread can be had, the task waits for the next one that can. */
	if ((pool->threads < pool->max_threads) &&
	    thread_pool_start_thread(_work, pool))
		pool->threads++;
	pthread_mutex_unlock(&pool->mutex);
	return true;
}

static bool _is_idle(struct thread_pool *pool)
{
	bool idle;

	pthread_mutex_lock(&pool->mutex);
	idle = !pool->threads;
	pthread_mutex_unlock(&pool->mutex);
	return idle;
}

extern void thread_pool_wait(struct thread_pool *pool, msec_t limit)
{
	for (; (limit > 0) && !_is_idle(pool); limit -= IDLE_POLL)
		usleep(1000 * IDLE_POLL);
}
