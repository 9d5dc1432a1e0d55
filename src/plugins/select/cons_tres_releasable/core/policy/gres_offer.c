/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/gres_offer.h"

#define NO_RANK INT64_MAX

extern struct gres_offer gres_offer_open(struct token_request *request,
					 const struct gres_view *view)
{
	return (struct gres_offer){ request, view, .lent_up_to = -1 };
}

extern void gres_offer_withhold(struct gres_offer *offer)
{
	struct ledger *ledger = offer->request->ledger;
	const struct pool_table *pools = &ledger->pools;

	for (size_t i = 0; ledger_moving(ledger) && (i < pools->count); i++) {
		const struct pool_usage *usage = pools->all[i];
		int64_t count;

		if (!usage->pool.resource->is_gres || usage->view ||
		    !(usage->sums[USE_LENT] + usage->sums[USE_IN_TRANSIT]) ||
		    !(count = request_withheld(offer->request, usage->pool)))
			continue;
		offer->view->withhold(offer->view->context, usage->pool, count);
		if (offer->withheld != CAUSE_NODE)
			offer->withheld = usage->sums[USE_SILENT] ?
						  CAUSE_NODE :
						  CAUSE_CLAIMED;
	}
}

static bool _has_gres(const struct holder *holder)
{
	for (size_t i = 0; i < holder->slurm_count; i++)
		if (holder->allocs[i].pool.resource->is_gres)
			return true;
	return false;
}

/* The next rank whose GRES the job could take. */
static int64_t _next_rank(const struct gres_offer *offer, bool protected)
{
	const struct token_request *request = offer->request;
	int64_t next = NO_RANK;

	if (!protected && !request->open_count)
		return NO_RANK;
	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct holder *holder = request->candidates[i].holder;

		if ((request->candidates[i].is_protected == protected) &&
		    (holder->info.standing.rank > offer->lent_up_to) &&
		    _has_gres(holder))
			next = min64(next, holder->info.standing.rank);
	}
	return next;
}

static void _lend_rank(struct gres_offer *offer, int64_t rank, bool protected)
{
	const struct token_request *request = offer->request;

	ASSERT(rank > offer->lent_up_to);
	offer->lent_up_to = rank;
	for (size_t i = 0; i < request->candidate_count; i++) {
		const struct holder *holder = request->candidates[i].holder;

		if ((request->candidates[i].is_protected != protected) ||
		    (holder->info.standing.rank != rank))
			continue;
		for (size_t j = 0; j < holder->slurm_count; j++)
			if (!holder->allocs[j].pool.resource->retired)
				offer->view->lend(offer->view->context, holder,
						  &holder->allocs[j]);
	}
}

/* Shows all the GRES of such candidates as free; false if there are none. */
static bool _lend_all(struct gres_offer *offer, bool protected)
{
	bool any = false;
	int64_t rank;

	for (offer->lent_up_to = -1;
	     (rank = _next_rank(offer, protected)) != NO_RANK; any = true)
		_lend_rank(offer, rank, protected);
	return any;
}

static bool _fits(const struct gres_offer *offer)
{
	return offer->view->fits(offer->view->context);
}

extern bool gres_offer_place(struct gres_offer *offer)
{
	const struct gres_view *view = offer->view;
	int64_t rank;

	/* A test that cannot succeed is skipped. */
	while (!offer->request->barred &&
	       ((rank = _next_rank(offer, false)) != NO_RANK)) {
		if (_fits(offer) && view->place(view->context))
			return true;
		_lend_rank(offer, rank, false);
	}
	return view->place(view->context);
}

static enum cause _protection(const struct token_request *request)
{
	for (size_t i = 0;
	     request->meets_reservation && (i < request->candidate_count); i++)
		if (request->candidates[i].is_reserved &&
		    _has_gres(request->candidates[i].holder))
			return CAUSE_RESERVATION;
	return request->lacks_server ? CAUSE_NO_SERVER : CAUSE_PROTECTED;
}

static enum cause _why_no_victims(const struct token_request *request)
{
	if (request->lacks_server)
		return CAUSE_NO_SERVER;
	return request->awaits_node ? CAUSE_NODE : CAUSE_NO_VICTIMS;
}

extern enum cause gres_offer_explain(struct gres_offer *offer,
				     const char *comment)
{
	const struct token_request *request = offer->request;
	const struct gres_view *view = offer->view;
	bool backs_off = request->barred == CAUSE_BACKOFF;
	bool nobody_lends = !request->candidate_count ||
			    (!request->barred && !request->open_count);
	enum cause no_victims = _why_no_victims(request);
	enum cause protection = _protection(request);
	enum cause standing =
		request->candidate_count ? protection : no_victims;

	/* Showing every holder's GRES as free is too slow for each cycle. */
	if (!offer->withheld && nobody_lends &&
	    record_is_pending(comment, standing))
		return view->fits_unchanged(view->context) ? CAUSE_NONE :
							     standing;
	if (_fits(offer))
		return gres_offer_lends(offer) ? CAUSE_RESOURCES : CAUSE_NONE;
	if (request->barred && _lend_all(offer, false) && _fits(offer))
		return request->barred;
	if (_lend_all(offer, true) && _fits(offer))
		return backs_off ? CAUSE_BACKOFF : protection;
	if (!offer->withheld)
		return no_victims;

	view->reset(view->context);
	_lend_all(offer, false);
	if (!_fits(offer))
		return no_victims;
	return backs_off ? CAUSE_BACKOFF : offer->withheld;
}
