/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/license_server.h"

#include <stdlib.h>
#include <string.h>

/* A solver that has kept its checkouts once will do so again. */
#define KEEPER_PAUSE SECONDS(3600)
/* How long a solver may take to check its tokens out once it runs. */
#define CHECKOUT_TIME SECONDS(3)

static void _report(struct ledger *ledger, enum effect_kind kind,
		    const struct holder *holder,
		    const struct resource *resource)
{
	ledger_push(ledger, holder,
		    (struct effect){ .kind = kind, .resource = resource });
}

extern void license_server_stop_awaiting(struct ledger *ledger,
					 struct holder *holder,
					 struct token_alloc *alloc)
{
	alloc->at_server.awaits_answer = false;
	usage_count(holder, ledger->now);
	ledger_unblock_pending(ledger);
	ledger_wake(ledger, ledger->now);
}

/* A solver that has just started or resumed has yet to check its tokens out. */
static int64_t _charge(const struct ledger *ledger, const struct holder *holder,
		       struct token_alloc *alloc)
{
	struct at_server *at_server = &alloc->at_server;
	int64_t need = max64(at_server->requested, at_server->checked_out);
	msec_t patience = max64(CHECKOUT_TIME,
				alloc->pool.resource->server.poll_interval);

	if (need >= alloc->count) {
		at_server->needed_at = ledger->now;
		return need;
	}
	if ((holder->saved.phase != PHASE_RUNNING) ||
	    (holder->info.status != STATUS_RUNNING) ||
	    (alloc->usage->view->asked_at <
	     max64(at_server->needed_at, holder->running_since) + patience))
		return alloc->count;
	return need;
}

/* Returns how many of its checkouts are in its charge, and so not outside use.
 */
static int64_t _note_checkouts(struct ledger *ledger,
			       const struct server_view *view,
			       struct holder *holder,
			       const struct claimant *claimant)
{
	/* After a restart a held job may have some, but must not count on them.
	 */
	int64_t checked_out =
		holder_is_unlaunched(holder) ? 0 : claimant->checked_out;
	struct token_alloc *alloc = holder_at_server(holder, view->resource);
	struct at_server *at_server = &alloc->at_server;
	bool is_news =
		!at_server->seen_at || (at_server->checked_out != checked_out);
	int64_t charge;

	if (at_server->seen_at && (holder->saved.phase == PHASE_RUNNING))
		at_server->idle_time +=
			max64(0,
			      at_server->requested - at_server->checked_out) *
			(ledger->now -
			 max64(at_server->seen_at, holder->running_since));
	at_server->seen_at = ledger->now;
	at_server->checked_out = checked_out;
	at_server->is_in_doubt = claimant->may_have_more;
	if (checked_out)
		holder->saved.flags |= FLAG_MATCHED;
	if (at_server->awaits_answer && license_server_is_past_stop(alloc) &&
	    !((checked_out || claimant->may_have_more) &&
	      license_server_may_let_go(holder)))
		license_server_stop_awaiting(ledger, holder, alloc);

	alloc->own_outside =
		(alloc->uses & (BIT(USE_CHARGED) | BIT(USE_IN_TRANSIT))) ?
			0 :
			checked_out;
	checked_out -= alloc->own_outside;
	if (holder_is_lent(holder) && !holder_is_unlaunched(holder) &&
	    !(holder->saved.flags & FLAG_MATCHED))
		alloc->own_outside =
			checkouts_like(&view->feature, &holder->place);

	if ((charge = _charge(ledger, holder, alloc)) != alloc->count) {
		is_news = true;
		ledger_set_at_server(ledger, holder, view->resource, charge);
	}
	if (is_news && !holder_is_unlaunched(holder) &&
	    (holder->saved.phase != PHASE_ENDED))
		_report(ledger, EFFECT_REPORT_USE, holder, view->resource);
	return checked_out;
}

/* A job that has checkouts is charged for them, whether it has asked or not. */
static struct holder *_holder_of(struct ledger *ledger,
				 const struct server_view *view,
				 const struct claimant *claimant,
				 const struct other_jobs *others)
{
	struct tokens tokens = { pool_at_server(view->resource),
				 .count = claimant->checked_out };
	struct holder *holder = claimant->holder;

	if (claimant->alloc)
		return holder;
	if (!claimant->checked_out || view->resource->retired)
		return NULL;
	if (!holder)
		return others->adopt(claimant->job_id,
				     &(struct token_list){ &tokens, 1 });
	if (holder->saved.phase != PHASE_RUNNING)
		return NULL;
	ledger_set_at_server(ledger, holder, view->resource, tokens.count);
	return holder;
}

static size_t _list_claimants(const struct ledger *ledger,
			      const struct other_jobs *others,
			      struct claimant *claimants)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->holder_count; i++) {
		struct holder *holder = ledger->holders[i];

		claimants[count++] =
			(struct claimant){ holder->job_id, &holder->place,
					   holder->allocated_at,
					   .holder = holder };
	}
	/* An earlier resource of this answer may have made one a holder. */
	for (size_t i = 0; i < others->count; i++)
		if (!ledger_find(ledger, others->items[i].job_id))
			claimants[count++] = others->items[i];
	return count;
}

/* Returns the checkouts that are in some job's charge. */
static int64_t _match(struct ledger *ledger, struct server_view *view,
		      struct feature *feature, const struct other_jobs *others)
{
	struct claimant *claimants = mem_zeroed(
		ledger->holder_count + others->count, sizeof(*claimants));
	size_t count = _list_claimants(ledger, others, claimants);
	int64_t charged = 0;

	checkouts_match(feature, &view->feature, view->resource, claimants,
			count, ledger->now);
	answer_free_feature(&view->feature);
	view->feature = *feature;
	view->feature.asked_at = view->asked_at;
	*feature = (struct feature){ 0 };

	for (size_t i = 0; i < count; i++) {
		struct holder *holder =
			_holder_of(ledger, view, &claimants[i], others);

		if (holder)
			charged += _note_checkouts(ledger, view, holder,
						   &claimants[i]);
	}
	free(claimants);
	return charged;
}

static void _take_count(struct ledger *ledger, struct server_view *view,
			struct feature *feature,
			const struct other_jobs *others)
{
	int64_t total = feature->total, used = total - feature->free, outside;
	int64_t room =
		usage_find(&ledger->pools, pool_at_server(view->resource))
			->free;
	bool is_news = !server_answers(view);

	view->asked_at = view->server->asked_at;
	view->answered_at = ledger->now;
	view->is_new = true;
	outside = max64(0, used - _match(ledger, view, feature, others));
	is_news |= (total != view->total) || (outside != view->outside);
	view->total = total;
	view->outside = outside;
	if (is_news) {
		/* `count` says that it had failed. */
		ledger_push(ledger, NULL,
			    (struct effect){ .kind = EFFECT_REPORT_SERVER,
					     .resource = view->resource,
					     .count = !!view->problem });
		ledger_do(ledger, EFFECT_SAVE_STATE_FILE, NULL);
	}
	free(view->problem);
	view->problem = NULL;

	if ((usage_follow_server(&ledger->pools, view)->free > room) ||
	    is_news) {
		ledger->releases++;
		ledger_retry_for_server(ledger);
	}
}

static void _take_failure(struct ledger *ledger, struct server_view *view,
			  const char *problem)
{
	if (!view->problem) {
		_report(ledger, EFFECT_REPORT_NO_ANSWER, NULL, view->resource);
		ledger_retry_for_server(ledger);
	}
	free(view->problem);
	view->problem = mem_copy_string(problem);
}

static struct feature *_feature_of(struct server_answer *answer,
				   const struct resource *resource)
{
	for (size_t i = 0; i < answer->feature_count; i++)
		if (answer->features[i].name &&
		    !strcmp(answer->features[i].name, resource->server.feature))
			return &answer->features[i];
	return NULL;
}

extern struct server *license_server_asked(const struct ledger *ledger,
					   uint32_t request_id)
{
	for (size_t i = 0; i < ledger->servers.server_count; i++)
		if (ledger->servers.servers[i].request_id == request_id)
			return &ledger->servers.servers[i];
	return NULL;
}

extern void license_server_answered(struct ledger *ledger,
				    struct server *server,
				    struct server_answer *answer,
				    const struct other_jobs *others)
{
	ASSERT(server->request_id);
	server->request_id = 0;
	server->answered_at = ledger->now;
	for (size_t i = 0; i < ledger->servers.view_count; i++) {
		struct server_view *view = &ledger->servers.views[i];
		struct feature *feature =
			(view->server == server) ?
				_feature_of(answer, view->resource) :
				NULL;

		if (feature && !feature->problem)
			_take_count(ledger, view, feature, others);
		else if (feature)
			_take_failure(ledger, view, feature->problem);
		else if (view->server == server)
			_take_failure(
				ledger, view,
				answer->problem ?
					answer->problem :
					"the reader has left the feature out");
	}
	answer_free(answer);
}

extern void license_server_restore(struct ledger *ledger,
				   const struct resource *resource,
				   int64_t total, int64_t outside)
{
	struct server_view *view =
		resource ? servers_find(&ledger->servers, resource) : NULL;

	if (!view)
		return;
	view->total = total;
	view->outside = outside;
	usage_follow_server(&ledger->pools, view);
}

extern bool license_server_saw_stop(const struct holder *holder)
{
	FOR_EACH_AT_SERVER(alloc, holder)
	if (alloc->at_server.awaits_answer &&
	    !license_server_is_past_stop(alloc) && !alloc->usage->view->problem)
		return false;
	return true;
}

extern bool license_server_blame(struct ledger *ledger, struct holder *victim)
{
	FOR_EACH_AT_SERVER(alloc, victim)
	{
		if (!alloc->at_server.awaits_answer ||
		    !license_server_is_past_stop(alloc) ||
		    alloc->usage->view->problem)
			continue;
		if (victim->saved.spared_until <= ledger->now)
			_report(ledger, EFFECT_REPORT_KEPT, victim,
				alloc->pool.resource);
		victim->saved.spared_until =
			ledger->now +
			max64(KEEPER_PAUSE, holder_first_pause(victim));
		ledger_do(ledger, EFFECT_SAVE, victim);
		return true;
	}
	return false;
}

extern void license_server_give_up(struct ledger *ledger, struct holder *holder)
{
	FOR_EACH_AT_SERVER(alloc, holder)
	{
		struct server_view *view =
			servers_find(&ledger->servers, alloc->pool.resource);

		if (!alloc->at_server.awaits_answer)
			continue;
		license_server_stop_awaiting(ledger, holder, alloc);
		alloc->own_outside = license_server_is_past_stop(alloc) ?
					     alloc->at_server.checked_out :
					     alloc->count;
		view->outside += alloc->own_outside;
		usage_follow_server(&ledger->pools, view);
	}
}

extern bool license_server_is_heard(const struct holder *holder)
{
	FOR_EACH_AT_SERVER(alloc, holder)
	if (server_is_unheard(alloc->usage->view) &&
	    !alloc->usage->is_only_observed)
		return false;
	return true;
}
