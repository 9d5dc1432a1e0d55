/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_cgroup.h"

#include <fcntl.h>
#include <glob.h>

#include "src/interfaces/cgroup.h"

#include "text_file.h"

#pragma weak slurm_cgroup_conf

#define UNIFIED "0::"

static const char *_mount_point(void)
{
	return slurm_cgroup_conf.cgroup_mountpoint ?
		       slurm_cgroup_conf.cgroup_mountpoint :
		       "/sys/fs/cgroup";
}

static bool _write(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool is_written = (fd >= 0) && (write(fd, value, strlen(value)) >= 0);

	/* A step may have ended, and an older kernel lacks some files. */
	if (!is_written && (errno != ENOENT) && (errno != ENODEV))
		TELL("cannot write %s: %m", path);
	if (fd >= 0)
		close(fd);
	return is_written;
}

/* What follows `start` on the first line that begins so, or NULL. */
static char *_line(char *text, const char *start)
{
	while (text) {
		char *line = strsep(&text, "\n");

		if (!strncmp(line, start, strlen(start)))
			return line + strlen(start);
	}
	return NULL;
}

/* Makes `path` its parent, if its last part begins with `start`. */
static bool _go_up(char *path, const char *start)
{
	char *slash = strrchr(path, '/');

	if (!slash || strncmp(slash + 1, start, strlen(start)))
		return false;
	*slash = '\0';
	return true;
}

extern bool job_cgroup_find(struct job_cgroup *cgroup)
{
	char *text = text_file_read("/proc/self/cgroup"),
	     *own = _line(text, UNIFIED);

	*cgroup = (struct job_cgroup){ 0 };
	if (own && _go_up(own, "slurm")) {
		cgroup->user = xstrdup_printf("%s%s/user", _mount_point(), own);
		if (_go_up(own, "step_"))
			cgroup->job =
				xstrdup_printf("%s%s", _mount_point(), own);
		else
			xfree(cgroup->user);
	}
	free(text);
	return cgroup->job;
}

extern void job_cgroup_free(struct job_cgroup *cgroup)
{
	xfree(cgroup->job);
	xfree(cgroup->user);
}

extern char *job_cgroup_text(const char *folder, const char *name)
{
	char *path = xstrdup_printf("%s/%s", folder, name),
	     *text = text_file_read(path);

	xfree(path);
	return text;
}

extern int64_t job_cgroup_number(const char *folder, const char *name,
				 const char *key)
{
	char *start = key ? xstrdup_printf("%s ", key) : xstrdup("");
	char *text = job_cgroup_text(folder, name), *value = _line(text, start);
	int64_t number = NOT_READ;

	if (value)
		number = strcmp(value, "max") ? atoll(value) : NO_LIMIT;
	free(text);
	xfree(start);
	return number;
}

extern int64_t job_cgroup_swap_room(const struct job_cgroup *cgroup)
{
	char *folder = xstrdup(cgroup->job);
	int64_t room = NO_LIMIT;

	while (_go_up(folder, "") &&
	       (strlen(folder) >= strlen(_mount_point()))) {
		int64_t most =
			job_cgroup_number(folder, "memory.swap.max", NULL);
		int64_t used =
			job_cgroup_number(folder, "memory.swap.current", NULL);

		if (!most)
			room = NO_SWAP_SPACE;
		else if ((most != NOT_READ) && (used != NOT_READ))
			room = min64(room, max64(most - used, 0));
	}
	xfree(folder);
	return room;
}

extern void job_cgroup_override(const struct job_cgroup *cgroup,
				const char *pattern, const char *value,
				struct overrides *overrides)
{
	char *paths = xstrdup_printf("%s/%s", cgroup->job, pattern);
	glob_t found = { 0 };

	/* systemd has backslashes in its folders' names. */
	glob(paths, GLOB_NOESCAPE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *path = found.gl_pathv[i];
		char *before = text_file_read(path);

		if (before && _write(path, value))
			APPEND(overrides->each, overrides->count,
			       (struct override){ mem_copy_string(path),
						  before });
		else
			free(before);
	}
	globfree(&found);
	xfree(paths);
}

extern void job_cgroup_put_back(struct overrides *overrides)
{
	for (size_t i = 0; i < overrides->count; i++) {
		_write(overrides->each[i].path, overrides->each[i].before);
		free(overrides->each[i].path);
		free(overrides->each[i].before);
	}
	free(overrides->each);
	*overrides = (struct overrides){ 0 };
}

extern bool job_cgroup_set(const char *folder, const char *name,
			   const char *value)
{
	char *path = xstrdup_printf("%s/%s", folder, name);
	bool is_set = _write(path, value);

	xfree(path);
	return is_set;
}
