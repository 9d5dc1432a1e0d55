/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/headroom.h"

#include <stdlib.h>

#include "core/policy/precedence.h"
#include "core/policy/select_victims.h"
#include "core/state/invariants.h"

/* Returns how many there are. `gives` has a place for each holder. */
static size_t _list_options(const struct ledger *ledger,
			    const struct resource *resource,
			    struct option *options, int64_t *gives)
{
	size_t count = 0;

	for (size_t i = 0; i < ledger->holder_count; i++) {
		const struct holder *holder = ledger->holders[i];
		const struct token_alloc *alloc =
			holder_at_server(holder, resource);

		if (!alloc || !alloc->at_server.gives_headroom ||
		    !precedence_may_give_headroom(ledger, holder))
			continue;
		gives[i] = alloc->count;
		options[count++] =
			select_option(&ledger->site, holder, &gives[i]);
	}
	return count;
}

static struct holder_list _choose(struct ledger *ledger,
				  struct server_view *view)
{
	const struct pool_usage *usage =
		usage_find(&ledger->pools, pool_at_server(view->resource));
	int64_t *gives = mem_zeroed(ledger->holder_count, sizeof(*gives));
	struct option *options =
		mem_zeroed(ledger->holder_count, sizeof(*options));
	size_t count = _list_options(ledger, view->resource, options, gives);
	int64_t room = usage->free + usage->sums[USE_COMPLETING] -
		       usage->sums[USE_OVERDUE];
	int64_t offered = 0, lack;
	struct holder_list chosen = { 0 };

	for (size_t i = 0; i < count; i++)
		offered += *options[i].gives;
	/* Nobody waits for a request that could not be served in any case. */
	if (view->feature.queued <= room + offered)
		view->reserve += view->feature.queued;
	lack = min64(view->reserve - room, offered);

	if ((ledger->config.mode == MODE_ENFORCE) && !ledger->recovering &&
	    invariants_hold_for(ledger, view->resource))
		select_victims(options, count, &lack, 1);
	for (size_t i = 0; i < count; i++)
		if (options[i].chosen)
			APPEND(chosen.items, chosen.count,
			       ledger->holders[options[i].gives - gives]);
	free(options);
	free(gives);
	return chosen;
}

extern struct holder_list headroom_choose(struct ledger *ledger,
					  struct server_view *view)
{
	struct holder_list chosen = { 0 };
	int64_t reserve = view->reserve;

	view->is_new = false;
	view->reserve = view->resource->server.headroom;
	if (view->resource->server.headroom_from)
		chosen = _choose(ledger, view);
	if (view->reserve < reserve)
		ledger_retry_for_server(ledger);
	return chosen;
}

extern bool headroom_holds_back(struct ledger *ledger, struct holder *victim,
				bool has_room)
{
	if ((victim->saved.why != CAUSE_HEADROOM) ||
	    (ledger->config.mode != MODE_ENFORCE))
		return false;
	if (!has_room)
		victim->room_since = 0;
	else if (!victim->room_since)
		victim->room_since = ledger->now;

	for (size_t i = victim->slurm_count;
	     has_room && (i < victim->alloc_count); i++) {
		const struct server_view *view = victim->allocs[i].usage->view;

		if (view->server->answered_at <
		    victim->room_since + view->resource->server.poll_interval)
			return true;
	}
	return false;
}
