/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The text of the state file: the last good releasable.conf, each license
 * server's last count, and the runs that may still have processes on a node
 * that Slurm has taken them off. docs/formats.md has the format.
 */
#ifndef RELEASABLE_STATE_FORMAT_H
#define RELEASABLE_STATE_FORMAT_H

#include "core/state/ledger.h"

#define STATE_VERSION 1
#define STATE_MAX_BYTES (16 * 1024 * 1024)

/* The strings point into the text that was parsed. */
struct saved_run {
	uint32_t job_id; /* 0: whatever an unusable state file listed */
	uint32_t restarts;
	msec_t started_at;
	struct saved_tokens {
		const char *tres;
		int64_t count;
		const char *node; /* NULL for a license */
		uint32_t type;
	} *tokens;
	size_t token_count;
	struct step_ref *steps;
	size_t step_count;
	struct saved_node {
		const char *name;
		msec_t silent_at;
	} *nodes;
	size_t node_count;
};

struct saved_config {
	const char *text; /* of a releasable.conf, or NULL */
	size_t length;
	uint32_t *job_ids; /* that an earlier one has suspended */
	size_t job_count;
};

struct saved_configs {
	struct saved_config last_good;
	struct saved_config *earlier;
	size_t earlier_count;
};

struct saved_server {
	const char *tres;
	int64_t total;
	int64_t outside;
};

struct saved_runs {
	struct saved_run *items;
	size_t count;
	struct saved_configs configs;
	struct saved_server *servers;
	size_t server_count;
};

/* `to_wall` turns a ledger's time into the wall clock's. free() the result. */
extern char *state_format(const struct ledger *ledger, msec_t to_wall);

/*
 * Changes `text`, which needs room for a NUL at `length`. Returns NULL, or why
 * the text is unusable; `runs` is then empty and `line` is where, or 0.
 */
extern const char *state_parse(char *text, size_t length, msec_t to_wall,
			       struct saved_runs *runs, int *line);
extern void state_free_runs(struct saved_runs *runs);

#endif
