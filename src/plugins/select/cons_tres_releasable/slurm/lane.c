/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "lane.h"

#include <signal.h>
#include <stdlib.h>

#define STACK_SIZE (1024 * 1024)

struct lane_task {
	struct lane_task *next;
	void (*run)(void *);
	void *argument;
};

static void *_work(void *argument)
{
	struct lane *lane = argument;
	struct lane_task *task;

	pthread_mutex_lock(&lane->mutex);
	while ((task = lane->first)) {
		lane->first = task->next;
		lane->waiting--;
		pthread_mutex_unlock(&lane->mutex);
		task->run(task->argument);
		free(task);
		pthread_mutex_lock(&lane->mutex);
	}
	lane->threads--;
	pthread_mutex_unlock(&lane->mutex);
	return NULL;
}

extern bool lane_start_thread(void *(*run)(void *), void *argument)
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

extern bool lane_submit(struct lane *lane, void (*run)(void *), void *argument)
{
	struct lane_task *task;

	pthread_mutex_lock(&lane->mutex);
	if (lane->most_waiting && (lane->waiting >= lane->most_waiting)) {
		pthread_mutex_unlock(&lane->mutex);
		return false;
	}
	task = mem_zeroed(1, sizeof(*task));
	task->run = run;
	task->argument = argument;
	*(lane->first ? &lane->last->next : &lane->first) = task;
	lane->last = task;
	lane->waiting++;
	/* If no thread can be had, the task waits for the next one that can. */
	if ((lane->threads < lane->most_threads) &&
	    lane_start_thread(_work, lane))
		lane->threads++;
	pthread_mutex_unlock(&lane->mutex);
	return true;
}

extern bool lane_is_idle(struct lane *lane)
{
	bool idle;

	pthread_mutex_lock(&lane->mutex);
	idle = !lane->threads;
	pthread_mutex_unlock(&lane->mutex);
	return idle;
}
