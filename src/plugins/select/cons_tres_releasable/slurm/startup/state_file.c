/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/state_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "slurm/log/warnings.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/write_all.h"

#define FILE_NAME "releasable_state"
#define NEW_NAME FILE_NAME ".new"

/* It tells a file that is lost from one that has never been written. */
#define STAMP_NAME ".releasable_state_written"

#define COMPLAINT_INTERVAL SECONDS(60)

struct save {
	char *text;
	mode_t mode;
	char *folder;
	char *aside; /* the name under which to keep an unusable file first */
};

static struct thread_pool writer = THREAD_POOL(1, 0);
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct save next; /* only the latest is worth writing */

/* Returns 0, or the error's number. Stops one byte past the limit. */
static int _read(const char *path, char **text, size_t *length,
		 bool *is_private)
{
	FILE *file = fopen(path, "re");
	struct stat status = { .st_mode = S_IROTH };
	int rc;

	if (!file)
		return errno;
	*length = fstat(fileno(file), &status) ?
			  0 :
			  min64(status.st_size, STATE_MAX_BYTES + 1);
	*is_private = !(status.st_mode & S_IROTH);
	*text = mem_zeroed(*length + 1, 1);
	*length = fread(*text, 1, *length, file);
	rc = ferror(file) ? errno : 0;
	fclose(file);
	return rc;
}

extern void state_file_give_up(const struct state_file *file)
{
	char *aside = xstrdup_printf(FILE_NAME ".unusable.%lld",
				     (long long) time(NULL));
	char *where =
		xstrdup_printf("%s/" FILE_NAME, slurm_conf.state_save_location);

	if (file->line)
		xstrfmtcat(where, ":%d", file->line);
	warnings_write(
		NULL,
		"%s: %s, and is kept as %s; all free tokens are withheld until "
		"each node has registered or is forgotten",
		where, file->problem, aside);
	xfree(where);
	pthread_mutex_lock(&mutex);
	xfree(next.aside);
	next.aside = aside;
	pthread_mutex_unlock(&mutex);
}

extern struct state_file state_file_read(void)
{
	const char *folder = slurm_conf.state_save_location;
	char *path = xstrdup_printf("%s/" FILE_NAME, folder);
	char *stamp = xstrdup_printf("%s/" STAMP_NAME, folder);
	struct state_file file = { 0 };
	size_t length = 0;
	int rc = _read(path, &file.text, &length, &file.is_private);

	if (!rc)
		file.problem = state_parse(file.text, length, clock_to_wall(),
					   &file.runs, &file.line);
	else if (rc != ENOENT)
		file.problem = strerror(rc);
	else if (!access(stamp, F_OK))
		file.problem = "it is missing";
	xfree(stamp);
	xfree(path);
	return file;
}

extern void state_file_free(struct state_file *file)
{
	state_free_runs(&file->runs);
	free(file->text);
}

static int _create(int folder, const char *name, const char *text, mode_t mode)
{
	int fd = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
			mode);
	int rc;

	if (fd < 0)
		return errno;
	rc = fchmod(fd, mode) ? errno : write_all(fd, text, strlen(text));
	if (!rc && fsync(fd))
		rc = errno;
	close(fd);
	return rc;
}

static int _stamp(int folder)
{
	return faccessat(folder, STAMP_NAME, F_OK, 0) ?
		       _create(folder, STAMP_NAME, "", 0644) :
		       0;
}

/* A crash at any point must leave the next start in the same doubt. */
static int _keep_aside(int folder, const char *name)
{
	int rc = _stamp(folder);

	if (rc || !renameat(folder, FILE_NAME, folder, name))
		return rc;
	return (errno == ENOENT) ? _create(folder, name, "", 0644) : errno;
}

static int _replace(int folder, const struct save *save)
{
	int rc = _create(folder, NEW_NAME, save->text, save->mode);

	if (rc)
		return rc;
	if (renameat(folder, NEW_NAME, folder, FILE_NAME))
		return errno;
	/* Not every file system can sync a folder. */
	fsync(folder);
	return _stamp(folder);
}

static int _write(struct save *save)
{
	int folder = open(save->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	int rc = 0;

	if (folder < 0)
		return errno;
	if (save->aside && !(rc = _keep_aside(folder, save->aside)))
		xfree(save->aside);
	if (!rc)
		rc = _replace(folder, save);
	close(folder);
	return rc;
}

/* Replaces `save` with a later one, if there is any. */
static void _take_next(struct save *save)
{
	pthread_mutex_lock(&mutex);
	if (next.text) {
		free(save->text);
		xfree(save->folder);
		if (next.aside)
			xfree(save->aside);
		else
			next.aside = save->aside;
		*save = next;
		next = (struct save){ 0 };
	}
	pthread_mutex_unlock(&mutex);
}

static void _write_until_it_works(void *unused)
{
	struct save save = { 0 };
	msec_t complain_at = 0;
	int rc;

	(void) unused;
	for (_take_next(&save); save.text && (rc = _write(&save));
	     _take_next(&save)) {
		if (clock_now() >= complain_at) {
			error("releasable: cannot write %s/" FILE_NAME
			      ": %s; trying again each second",
			      save.folder, strerror(rc));
			complain_at = clock_now() + COMPLAINT_INTERVAL;
		}
		sleep(1);
		/* By now the file may be another controller's. */
		if (!is_in_control())
			break;
	}
	free(save.text);
	xfree(save.folder);
	xfree(save.aside);
}

extern void state_file_replace(void)
{
	bool is_queued;

	pthread_mutex_lock(&mutex);
	is_queued = next.text;
	free(next.text);
	xfree(next.folder);
	next.text = state_format(&ledger, clock_to_wall());
	/* It has a copy of releasable.conf. */
	next.mode = ledger.config.is_private ? 0600 : 0644;
	next.folder = xstrdup(slurm_conf.state_save_location);
	pthread_mutex_unlock(&mutex);
	if (!is_queued)
		thread_pool_submit(&writer, _write_until_it_works, NULL);
}

extern void state_file_save(void)
{
	if (ledger.config.resource_count)
		state_file_replace();
}

extern void state_file_flush(void)
{
	thread_pool_wait(&writer, SECONDS(2));
}
