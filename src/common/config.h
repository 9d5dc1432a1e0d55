/* SPDX-License-Identifier: GPL-2.0-or-later */
/* releasable.conf, parsed. docs/releasable-conf.md describes the keys. */
#ifndef RELEASABLE_CONFIG_H
#define RELEASABLE_CONFIG_H

#include "common/conf_owners.h"
#include "common/conf_values.h"
#include "common/enums.h"

#define CONFIG_VERSION 1
#define CONFIG_MAX_BYTES (1024 * 1024)
#define CONFIG_MAX_RESOURCES 256

enum mode { MODE_ENFORCE, MODE_OBSERVE, MODE_QUIESCE, MODE_COUNT };

extern const char *const mode_names[MODE_COUNT];

/* A license server's tokens, as the keys give them. */
struct server_settings {
	char *address; /* NULL if there is none to ask */
	bool is_none; /* Server=None says so */
	char *feature;
	char *status_program;
	msec_t poll_interval;
	int64_t headroom;
	char *headroom_from; /* partitions and QOS, with commas */
};

struct resource {
	char *tres; /* "license/abaqus" or "gres/license:abaqus" */
	bool is_gres;
	bool retired; /* only a job's record still names it: take back, never
			 lend */
	int line;
	uint32_t gres_id; /* for the caller: Slurm's number for a GRES name */
	char *hooks[HOOK_COUNT];
	msec_t release_delay;
	msec_t release_timeout;
	msec_t hook_timeout;
	msec_t pre_suspend_timeout; /* the same, but for its default */
	msec_t down_node_delay; /* NEVER if unlimited, so do not add to it */
	msec_t min_run_time;
	int64_t max_suspends;
	msec_t max_suspend_time; /* NEVER if unlimited */
	bool proceed;
	bool suspend_interactive;
	bool lend_memory;
	struct server_settings server;
	struct owner_list owners;
};

struct config {
	enum mode mode;
	char *event_log;
	char *event_program;
	char *reader_program;
	struct resource **resources;
	size_t resource_count;

	char *text; /* what was parsed; NULL if that failed */
	size_t length;
	bool is_private; /* not everyone may read the file */

	/* For the caller: what is wrong with the file that is now on disk. */
	char *mistake_file; /* NULL if nothing is */
	struct conf_error mistake;
};

/*
 * On failure `config` names no resource, but keeps an EventLog that came
 * before the error, so that the error can be logged there.
 */
extern bool config_parse(struct config *config, const char *text, size_t length,
			 struct conf_error *error);
extern void config_free(struct config *config);

extern struct resource *config_find(const struct config *config,
				    const char *tres);

/* As config_find(), but adds a retired resource if there is none. */
extern struct resource *config_find_or_retire(struct config *config,
					      const char *tres);

/* The name without its TRES prefix. */
extern const char *resource_name(const struct resource *resource);

/* Whether anything tells if a stopped solver has given its tokens back. */
static inline bool resource_is_verified(const struct resource *resource)
{
	return resource->server.address || resource->server.is_none ||
	       resource->hooks[HOOK_COUNT_PROGRAM];
}

#endif
