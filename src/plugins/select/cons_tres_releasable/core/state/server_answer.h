/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What `releasable license-server --for-plugin` prints; docs/formats.md has the
 * format. Reading it needs no ledger, so it is done off Slurm's locks, together
 * with the indexes that make matching quick.
 */
#ifndef RELEASABLE_SERVER_ANSWER_H
#define RELEASABLE_SERVER_ANSWER_H

#include "common/util.h"

#define ANSWER_MAX_BYTES (16 * 1024 * 1024)
#define UNCOUNTED INT32_MAX
#define NO_UID UINT32_MAX

/* The strings may be NULL, and belong to the feature. */
struct checkout {
	int64_t count;
	uint32_t uid;
	uint32_t pid; /* or 0 */
	uint64_t host; /* see answer_host() */
	msec_t earliest; /* its start, by the server's clock; or 0 */
	msec_t latest; /* or NEVER */
	const char *user;
	const char *host_name;
	const char *handle;
	const char *server;
	uint64_t identity; /* the same in every answer, or 0 */

	/* Set by matching. */
	msec_t absent_at; /* when a query last did not show it, or 0 */
	msec_t first_seen;
	uint32_t job_id; /* 0: outside use */
	bool is_certain;
};

/* Places in a feature's `checkouts`, by a key that is not 0. */
struct checkout_index {
	struct index_slot {
		uint64_t key;
		size_t first;
	} *slots;
	size_t slot_count;
};

struct feature {
	char *text;
	const char *name;
	const char *problem; /* if so, it has no counts */
	int64_t total;
	int64_t free;
	int64_t queued;
	msec_t asked_at; /* set by matching */
	struct checkout *checkouts; /* a user's on one host are together */
	size_t checkout_count;
	struct checkout_index by_place;
	struct checkout_index by_identity;
};

struct server_answer {
	char *problem; /* if so, it has no features */
	struct feature *features;
	size_t feature_count;
};

/* `to_wall` turns a ledger's time into the wall clock's. */
extern struct server_answer answer_parse(const char *text, msec_t to_wall);
extern void answer_free(struct server_answer *answer);
extern void answer_free_feature(struct feature *feature);

/* The same for a host's short and qualified names, in any letter case. */
extern uint64_t answer_host(const char *name);

/* The first checkout of this user on this host, or NULL. */
extern struct checkout *answer_find_place(const struct feature *feature,
					  uint32_t uid, uint64_t host);

/* The first checkout of this user, or NULL. */
extern const struct checkout *answer_find_user(const struct feature *feature,
					       uint32_t uid);

/* The checkout that an earlier answer has for this one, or NULL. */
extern const struct checkout *answer_find_same(const struct feature *earlier,
					       const struct checkout *checkout);

static inline bool answer_same_place(const struct checkout *a,
				     const struct checkout *b)
{
	return (a->uid == b->uid) && (a->host == b->host);
}

#endif
