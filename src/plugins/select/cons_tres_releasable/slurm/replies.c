/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/replies.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>

#include "slurm/clock.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct reply *replies;
static size_t reply_count;
static msec_t next_pass = NEVER;

/* A condition variable would wait until a time of the wall clock. */
static int bell = -1;

extern bool replies_open(void)
{
	return (bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) >= 0;
}

extern void replies_wake_worker(msec_t moment)
{
	pthread_mutex_lock(&mutex);
	if (moment < next_pass) {
		next_pass = moment;
		eventfd_write(bell, 1);
	}
	pthread_mutex_unlock(&mutex);
}

extern void replies_post(struct reply reply)
{
	pthread_mutex_lock(&mutex);
	APPEND(replies, reply_count, reply);
	pthread_mutex_unlock(&mutex);
	replies_wake_worker(0);
}

extern struct reply *replies_take(size_t *count)
{
	struct reply *taken;

	pthread_mutex_lock(&mutex);
	taken = replies;
	*count = reply_count;
	replies = NULL;
	reply_count = 0;
	pthread_mutex_unlock(&mutex);
	return taken;
}

extern void replies_set_next_pass(msec_t moment)
{
	pthread_mutex_lock(&mutex);
	next_pass = reply_count ? 0 : moment;
	pthread_mutex_unlock(&mutex);
}

static msec_t _time_to_next_pass(void)
{
	msec_t next;

	pthread_mutex_lock(&mutex);
	next = next_pass;
	pthread_mutex_unlock(&mutex);
	return next - clock_now();
}

extern bool replies_wait(msec_t limit)
{
	struct pollfd watched = { .fd = bell, .events = POLLIN };
	msec_t pause = min64(limit, _time_to_next_pass());
	struct timespec timeout = { pause / 1000, (pause % 1000) * 1000000 };
	eventfd_t rings;

	if (pause <= 0)
		return true;
	if (ppoll(&watched, 1, &timeout, NULL) > 0)
		eventfd_read(bell, &rings);
	return _time_to_next_pass() <= 0;
}
