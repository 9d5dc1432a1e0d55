/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/event_log.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "slurm/rpc/hook_task.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/write_all.h"

#define EVENT_LOG_VERSION 1
#define EVENT_PROGRAM_LIMIT SECONDS(30)
#define COMPLAINT_INTERVAL SECONDS(60)

struct entry {
	struct text json; /* without its closing brace */
	bool with_user;
	uid_t uid;
	char *path;
	struct hook_call call;
};

/* One thread each, so that events keep their order. */
static struct thread_pool file_thread = THREAD_POOL(1, 100000);
static struct thread_pool program_thread = THREAD_POOL(1, 10000);

static bool _may_complain(msec_t *last)
{
	if (clock_now() < *last + COMPLAINT_INTERVAL)
		return false;
	*last = clock_now();
	return true;
}

static void _free_entry(struct entry *entry)
{
	hook_call_free(&entry->call);
	free(entry->json.chars);
	free(entry->path);
	free(entry);
}

static void _complete(struct entry *entry)
{
	if (entry->with_user) {
		char *user = uid_to_string(entry->uid);

		text_add(&entry->json, ",\"user\":");
		text_add_json(&entry->json, user);
		xfree(user);
	}
	text_add(&entry->json, "}");
}

static bool _ends_in_mid_line(int fd, off_t size)
{
	char last;

	return size && (pread(fd, &last, 1, size - 1) == 1) && (last != '\n');
}

/* Writes the whole line or none of it. Returns 0, or the error's number. */
static int _append(const char *path, const struct text *line)
{
	int fd =
		open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK,
		     0640);
	struct stat before = { 0 };
	int rc = 0;

	if (fd < 0)
		return errno;
	/* A crash can leave half a line, which would swallow this one. */
	if (!fstat(fd, &before) && _ends_in_mid_line(fd, before.st_size))
		rc = write_all(fd, "\n", 1);
	if (!rc && (rc = write_all(fd, line->chars, line->length)) &&
	    ftruncate(fd, before.st_size))
		debug("releasable: cannot remove half a line from %s: %m",
		      path);
	close(fd);
	return rc;
}

static void _append_to_file(void *argument)
{
	static msec_t complained_at;
	struct entry *entry = argument;
	int rc;

	_complete(entry);
	text_add(&entry->json, "\n");
	while ((rc = _append(entry->path, &entry->json))) {
		if (_may_complain(&complained_at))
			error("releasable: cannot write EventLog %s: %s",
			      entry->path, strerror(rc));
		/* Someone will make room, and the later events can wait. */
		if ((rc != ENOSPC) && (rc != EDQUOT) && (rc != EFBIG))
			break;
		sleep(1);
	}
	_free_entry(entry);
}

static void _give_to_program(void *argument)
{
	struct entry *entry = argument;
	struct program_result outcome;
	char *summary;

	_complete(entry);
	hook_call_set(&entry->call, "RELEASABLE_EVENT_JSON", entry->json.chars);
	hooks_execute(&entry->call, &outcome);
	summary = hook_call_summary(&entry->call, &outcome);
	if (!outcome.exited || outcome.status)
		error("releasable: %s", summary);
	else
		info("releasable: %s", summary);
	free(summary);
	_free_entry(entry);
}

static void _add_number(struct text *json, const char *name, int64_t number,
			bool is_set)
{
	if (is_set)
		text_add(json, ",\"%s\":%" PRId64, name, number);
	else
		text_add(json, ",\"%s\":null", name);
}

static struct entry *_new_entry(const struct event_line *line)
{
	struct entry *entry = mem_zeroed(1, sizeof(*entry));
	struct text *json = &entry->json;
	msec_t now = ledger.now + clock_to_wall();

	text_add(json, "{\"v\":%d,\"time\":%" PRId64 ".%03d,\"event\":\"%s\"",
		 EVENT_LOG_VERSION, now / 1000, (int) (now % 1000),
		 line->event);
	_add_number(json, "job", line->job_id, line->job_id);
	text_add(json, ",\"resource\":");
	text_add_json(json, line->resource);
	_add_number(json, "count", line->count, line->count >= 0);
	text_add(json, ",\"cause\":");
	text_add_json(json, line->cause);
	_add_number(json, "other", line->other, line->other);
	text_add(json, "%s", line->more ? line->more : "");
	entry->with_user = line->with_user && line->job;
	entry->uid = line->job ? line->job->user_id : 0;
	return entry;
}

static void _submit(struct thread_pool *pool, void (*run)(void *),
		    struct entry *entry, const char *receiver)
{
	static msec_t complained_at;

	if (thread_pool_submit(pool, run, entry))
		return;
	if (_may_complain(&complained_at))
		error("releasable: %s cannot keep up; dropping events",
		      receiver);
	_free_entry(entry);
}

extern void event_log_write(const struct event_line *line)
{
	struct entry *entry;

	if (ledger.config.event_log) {
		entry = _new_entry(line);
		entry->path = mem_copy_string(ledger.config.event_log);
		_submit(&file_thread, _append_to_file, entry, "EventLog");
	}
	if (ledger.config.event_program) {
		entry = _new_entry(line);
		entry->call = (struct hook_call){
			.hook = "EventProgram",
			.command = mem_copy_string(ledger.config.event_program),
			.time_limit = EVENT_PROGRAM_LIMIT,
			.resource = mem_copy_string(line->resource),
			.count = max64(line->count, 0),
			.cause = line->cause,
			.other = line->other,
		};
		hooks_describe_job(&entry->call, line->job);
		hook_call_set(&entry->call, "RELEASABLE_EVENT", line->event);
		_submit(&program_thread, _give_to_program, entry,
			"EventProgram");
	}
}

extern void event_log_flush(void)
{
	thread_pool_wait(&file_thread, SECONDS(1));
}
