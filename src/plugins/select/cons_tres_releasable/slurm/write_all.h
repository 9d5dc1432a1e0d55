/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A write that, when it falls short, says why. */
#ifndef RELEASABLE_WRITE_ALL_H
#define RELEASABLE_WRITE_ALL_H

#include <errno.h>
#include <unistd.h>

/* Returns 0, or the error's number. */
static inline int write_all(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = write(fd, bytes, length);

		if (written < 0)
			return errno;
		bytes += written;
		length -= written;
	}
	return 0;
}

#endif
