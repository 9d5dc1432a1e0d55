/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/status_file.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "slurm/clock.h"
#include "slurm/log/totals.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/write_all.h"

#define FILE_NAME "releasable_status.json"
#define STATUS_VERSION 1
#define INTERVAL SECONDS(1)
#define MOST_OUTSIDE_CHECKOUTS 1000

struct save {
	struct text json;
	char *path;
	mode_t mode;
};

static struct thread_pool writer = THREAD_POOL(1, 0);
static atomic_bool is_writing;
static bool is_outdated;
static msec_t next_save;

static void _add_text(struct text *json, const char *before, const char *text)
{
	text_add(json, "%s", before);
	text_add_json(json, text);
}

static void _add_outside_checkouts(struct text *json,
				   const struct feature *feature)
{
	size_t listed = 0;

	for (size_t i = 0;
	     (i < feature->checkout_count) && (listed < MOST_OUTSIDE_CHECKOUTS);
	     i++) {
		const struct checkout *checkout = &feature->checkouts[i];

		if (checkout->job_id)
			continue;
		_add_text(json, listed++ ? ",{\"user\":" : "{\"user\":",
			  checkout->user ? checkout->user : "");
		_add_text(json, ",\"host\":",
			  checkout->host_name ? checkout->host_name : "");
		text_add(json, ",\"count\":%" PRId64 "}", checkout->count);
	}
}

static void _add_jobs(struct text *json, const struct resource *resource)
{
	const char *separator = "";

	for (size_t i = 0; i < ledger.holder_count; i++) {
		const struct holder *holder = ledger.holders[i];
		const struct token_alloc *alloc =
			holder_at_server(holder, resource);
		const struct at_server *seen = alloc ? &alloc->at_server : NULL;

		if (!seen || !seen->seen_at ||
		    (holder->saved.phase == PHASE_ENDED) ||
		    holder_is_unlaunched(holder) ||
		    (seen->checked_out ==
		     (holder->charged ? seen->requested : 0)))
			continue;
		text_add(json,
			 "%s{\"job\":%u,\"requested\":%" PRId64
			 ",\"checked_out\":%" PRId64 ",\"charged\":%" PRId64
			 ",\"idle_token_seconds\":%" PRId64 "}",
			 separator, holder->job_id, seen->requested,
			 seen->checked_out, holder->charged ? alloc->count : 0,
			 seen->idle_time / 1000);
		separator = ",";
	}
}

static void _add_server(struct text *json, const struct server_view *view)
{
	const struct server_settings *settings = &view->resource->server;
	const struct pool_usage *usage =
		usage_find(&ledger.pools, pool_at_server(view->resource));
	bool is_known = view->answered_at;

	_add_text(json, "{\"name\":", settings->address);
	_add_text(json, ",\"feature\":", settings->feature);
	_add_text(json, ",\"problem\":", view->problem);
	if (is_known)
		text_add(json, ",\"answered\":%.3f",
			 (view->answered_at + clock_to_wall()) / 1000.0);
	else
		text_add(json, ",\"answered\":null");
	text_add(json,
		 ",\"total\":%" PRId64 ",\"free\":%" PRId64
		 ",\"queued\":%" PRId64 ",\"outside\":%" PRId64
		 ",\"room\":%" PRId64 ",\"headroom\":%" PRId64
		 ",\"outside_checkouts\":[",
		 view->feature.total, view->feature.free, view->feature.queued,
		 view->outside,
		 is_known ? (usage->free - usage_unavailable(usage)) : 0,
		 settings->headroom);
	_add_outside_checkouts(json, &view->feature);
	text_add(json, "],\"jobs\":[");
	_add_jobs(json, view->resource);
	text_add(json, "]}");
}

static void _add_owners(struct text *json, const struct share_table *table)
{
	text_add(json,
		 ",\"pool\":%" PRId64 ",\"used\":%" PRId64 ",\"owners\":[",
		 table->whole.size, table->whole.used);
	for (size_t i = 0; i < table->resource->owners.count; i++) {
		const struct share *share = &table->items[i];

		_add_text(json, i ? ",{\"account\":" : "{\"account\":",
			  share->account->name);
		_add_text(json, ",\"parent\":",
			  share->parent->account ?
				  share->parent->account->name :
				  NULL);
		text_add(json,
			 ",\"exists\":%s,\"share\":%" PRId64
			 ",\"used\":%" PRId64 "}",
			 share->account->exists ? "true" : "false", share->size,
			 share->used);
	}
	text_add(json, "]");
}

static void _add_resource(struct text *json, const struct resource *resource)
{
	const struct server_view *view =
		servers_find(&ledger.servers, resource);
	const struct share_table *table = shares_find(&ledger.shares, resource);

	_add_text(json, "{\"resource\":", resource->tres);
	text_add(json, ",\"server\":%s", view ? "" : "null");
	if (view)
		_add_server(json, view);
	if (table)
		_add_owners(json, table);
	else
		text_add(json, ",\"owners\":[]");
	text_add(json, "}");
}

static void _format(struct text *json)
{
	ledger_count_shares(&ledger);
	text_add(json,
		 "{\"version\":%d,\"time\":%.3f,\"started\":%lld,\"counters\":",
		 STATUS_VERSION, (ledger.now + clock_to_wall()) / 1000.0,
		 (long long) slurmctld_config.boot_time);
	totals_format(json);
	text_add(json, ",\"resources\":[");
	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		text_add(json, "%s", i ? "," : "");
		_add_resource(json, ledger.config.resources[i]);
	}
	text_add(json, "]}\n");
}

/* Returns 0, or the error's number. */
static int _replace(const struct save *save, const char *new_path)
{
	int fd = open(new_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
		      save->mode);
	int rc;

	if (fd < 0)
		return errno;
	rc = fchmod(fd, save->mode) ?
		     errno :
		     write_all(fd, save->json.chars, save->json.length);
	close(fd);
	return (rc || !rename(new_path, save->path)) ? rc : errno;
}

static void _write(void *argument)
{
	static int last_rc;
	struct save *save = argument;
	char *new_path = xstrdup_printf("%s.new", save->path);
	int rc = _replace(save, new_path);

	if (rc && (rc != last_rc))
		error("releasable: cannot write %s: %s", save->path,
		      strerror(rc));
	last_rc = rc;
	xfree(new_path);
	xfree(save->path);
	free(save->json.chars);
	free(save);
	is_writing = false;
}

extern void status_file_outdate(void)
{
	is_outdated = true;
}

extern void status_file_save_if_due(void)
{
	bool is_private = ledger.config.is_private ||
			  (slurm_conf.private_data & PRIVATE_DATA_JOBS);
	struct save *save;

	if (!is_outdated || !ledger_is_due(&ledger, next_save))
		return;
	next_save = ledger.now + INTERVAL;
	if (atomic_exchange(&is_writing, true))
		return;
	is_outdated = false;
	save = mem_zeroed(1, sizeof(*save));
	_format(&save->json);
	save->path =
		xstrdup_printf("%s/" FILE_NAME, slurm_conf.state_save_location);
	save->mode = is_private ? 0600 : 0644;
	thread_pool_submit(&writer, _write, save);
}
