/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/config_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool _read_all(int fd, struct text *text)
{
	char chunk[8192];
	ssize_t got = 0;

	text_append(text, "", 0);
	while ((text->length <= CONFIG_MAX_BYTES) &&
	       ((got = read(fd, chunk, sizeof(chunk))) > 0))
		text_append(text, chunk, got);
	return got >= 0;
}

extern bool config_file_read(struct config *config, const char *path,
			     struct conf_error *error)
{
	/* Without O_NONBLOCK, a FIFO in its place would hang the daemon. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct text text = { 0 };
	struct stat status = { .st_mode = S_IROTH };
	bool ok;

	*config = (struct config){ 0 };
	if ((fd < 0) || fstat(fd, &status) ||
	    (S_ISREG(status.st_mode) && !_read_all(fd, &text)))
		ok = conf_fail(error, 0, "cannot read it: %s", strerror(errno));
	else if (!S_ISREG(status.st_mode))
		ok = conf_fail(error, 0, "not a regular file");
	else
		ok = config_parse(config, text.chars, text.length, error);

	config->is_private = !(status.st_mode & S_IROTH);
	if (fd >= 0)
		close(fd);
	free(text.chars);
	return ok;
}
