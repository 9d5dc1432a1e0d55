/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The license servers, and what each has last said of a resource. */
#ifndef RELEASABLE_SERVER_VIEW_H
#define RELEASABLE_SERVER_VIEW_H

#include "common/config.h"
#include "core/state/server_answer.h"

/* One Server and StatusProgram, and so one query for all their resources. */
struct server {
	const struct server_settings *settings;
	uint32_t request_id; /* of the query under way, or 0 */
	msec_t asked_at;
	msec_t answered_at; /* or failed; 0 before the first time */
	msec_t pause; /* the shortest that this pass wants after that */
};

struct server_view {
	const struct resource *resource;
	struct server *server;
	char *problem; /* NULL while the server answers */
	bool is_new; /* no pass has acted on the answer yet */

	/* Of the last good answer. */
	struct feature feature;
	msec_t asked_at;
	msec_t answered_at; /* 0 if there has been none */
	int64_t total; /* UNCOUNTED until it is known */
	int64_t outside;
	int64_t reserve; /* what a start must leave free: Headroom, and queued
			    requests */
};

struct server_list {
	struct server *servers;
	size_t server_count;
	struct server_view *views;
	size_t view_count;
};

extern void servers_init(struct server_list *list, const struct config *config);
extern void servers_free(struct server_list *list);

/* NULL if the resource has no Server to ask. */
extern struct server_view *servers_find(const struct server_list *list,
					const struct resource *resource);

/* Until the first query has ended, nothing is known of outside use. */
static inline bool server_is_unheard(const struct server_view *view)
{
	return !view->server->answered_at;
}

static inline bool server_answers(const struct server_view *view)
{
	return view->answered_at && !view->problem;
}

#endif
