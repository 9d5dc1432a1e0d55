/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An LD_PRELOAD library that keeps the bytes that malloc has handed out in
 * /tmp/heap.PID, as one 64-bit number.
 */
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define MICROSECONDS_BETWEEN_READINGS 200000

static void *_report(void *unused)
{
	char path[32];

	snprintf(path, sizeof(path), "/tmp/heap.%d", (int) getpid());
	/* The sleep comes first, as a daemon begins by closing all files. */
	while (!usleep(MICROSECONDS_BETWEEN_READINGS)) {
		struct mallinfo2 heap = mallinfo2();
		int64_t bytes = heap.uordblks + heap.hblkhd;
		int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

		if ((file < 0) || (write(file, &bytes, sizeof(bytes)) < 0))
			break;
		close(file);
	}
	return unused;
}

__attribute__((constructor)) static void _start(void)
{
	sigset_t all, before;
	pthread_t thread;

	/* The daemon's signals are for its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pthread_create(&thread, NULL, _report, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
