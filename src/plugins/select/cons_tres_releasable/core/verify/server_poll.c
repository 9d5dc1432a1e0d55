/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/server_poll.h"

#include "core/verify/license_server.h"

/* Between two queries. */
#define SHORTEST_PAUSE 100
#define HANDOVER_PAUSE 750
#define WAITING_PAUSE SECONDS(5)

#define ANSWER_STAYS_TRUE SECONDS(2)

static void _ask_within(const struct token_alloc *alloc, msec_t pause)
{
	struct server *server = alloc->usage->view->server;

	server->pause = min64(server->pause, pause);
}

/* Most solvers let go at once, so look often at first. */
static msec_t _pause_for_victim(const struct ledger *ledger,
				const struct holder *holder,
				const struct token_alloc *alloc)
{
	msec_t waited = ledger->now - alloc->at_server.idle_since;

	if (!license_server_is_past_stop(alloc) && !alloc->usage->view->problem)
		return SHORTEST_PAUSE;
	if (waited > holder->settings.release_timeout)
		return NEVER;
	return max64(SHORTEST_PAUSE, min64(waited / 2, HANDOVER_PAUSE));
}

extern void server_poll_watch(struct ledger *ledger, struct holder *holder,
			      bool someone_waits)
{
	enum phase phase = holder->saved.phase;

	FOR_EACH_AT_SERVER(alloc, holder)
	{
		bool is_due = alloc->at_server.awaits_answer &&
			      (alloc->at_server.idle_since != NEVER);

		/* Its PostCancel has run since the last answer. */
		if (is_due && license_server_is_past_stop(alloc) &&
		    !license_server_may_let_go(holder))
			alloc->at_server.idle_since = ledger->now;
		if (is_due && (phase == PHASE_DRAINING))
			_ask_within(alloc,
				    _pause_for_victim(ledger, holder, alloc));
		else if (is_due && (alloc->usage->view->problem ||
				    (alloc->usage->is_only_observed &&
				     !license_server_may_let_go(holder))))
			license_server_stop_awaiting(ledger, holder, alloc);
		else if (is_due && !license_server_is_past_stop(alloc))
			_ask_within(alloc, (someone_waits ||
					    license_server_may_let_go(holder)) ?
						   SHORTEST_PAUSE :
						   WAITING_PAUSE);

		else if ((holder->saved.cause == CAUSE_SERVER) &&
			 (phase == PHASE_HOLDING))
			_ask_within(alloc, HANDOVER_PAUSE);
		else if ((phase == PHASE_WAITING) && alloc->usage->outside)
			_ask_within(alloc, WAITING_PAUSE);
	}
}

static msec_t _regular_pause(const struct ledger *ledger,
			     const struct server *server,
			     const struct resource **resource)
{
	msec_t pause = NEVER;

	for (size_t i = 0; i < ledger->servers.view_count; i++) {
		const struct server_view *view = &ledger->servers.views[i];

		if (view->server != server)
			continue;
		*resource = view->resource;
		pause = min64(pause, view->resource->server.poll_interval);
		if (view->problem)
			pause = min64(pause, WAITING_PAUSE);
	}
	return pause;
}

extern void server_poll_advance(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->servers.server_count; i++) {
		struct server *server = &ledger->servers.servers[i];
		struct effect ask = { .kind = EFFECT_ASK_SERVER };
		msec_t pause =
			min64(server->pause,
			      _regular_pause(ledger, server, &ask.resource));

		server->pause = NEVER;
		if (server->request_id ||
		    (server->answered_at &&
		     !ledger_is_due(ledger, server->answered_at + pause)))
			continue;
		server->request_id = ask.request_id =
			ledger_new_request_id(ledger);
		server->asked_at = ledger->now;
		ledger_push(ledger, NULL, ask);
	}
}

extern bool server_poll_is_fresh(struct ledger *ledger,
				 const struct holder *holder)
{
	bool is_fresh = true;

	FOR_EACH_AT_SERVER(alloc, holder)
	{
		const struct server_view *view = alloc->usage->view;

		if (view->problem ||
		    (view->answered_at &&
		     (ledger->now <= view->answered_at + ANSWER_STAYS_TRUE)))
			continue;
		_ask_within(alloc, SHORTEST_PAUSE);
		is_fresh = false;
	}
	return is_fresh;
}
