/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which GRES a pending job is shown as free, while Slurm picks its nodes.
 *
 * A GRES belongs to a node, so it cannot be judged before the job is placed, as
 * a license is. The job is shown the free ones first, and then one rank's after
 * another, so that Slurm does not pick a node with a victim over one without.
 */
#ifndef RELEASABLE_GRES_OFFER_H
#define RELEASABLE_GRES_OFFER_H

#include "core/policy/token_request.h"

/* How the caller changes, and tries, the counts that the job sees. */
struct gres_view {
	void *context;
	void (*withhold)(void *context, struct pool pool, int64_t count);
	/* Only if the job needs that pool. */
	void (*lend)(void *context, const struct holder *holder,
		     const struct token_alloc *alloc);
	void (*reset)(void *context);
	/* Whether the job's GRES are free on any of its nodes. */
	bool (*fits)(void *context);
	/* The same with nothing changed. A no may be a second out of date. */
	bool (*fits_unchanged)(void *context);
	/* Has Slurm place the job. */
	bool (*place)(void *context);
};

struct gres_offer {
	struct token_request *request;
	const struct gres_view *view;
	int64_t lent_up_to; /* the highest rank whose GRES are shown as free */
	enum cause withheld; /* why some are shown as used, if any are */
};

extern struct gres_offer gres_offer_open(struct token_request *request,
					 const struct gres_view *view);

/* Shows the GRES that are not for this job as used. */
extern void gres_offer_withhold(struct gres_offer *offer);

/* Returns whether Slurm has placed the job. */
extern bool gres_offer_place(struct gres_offer *offer);

static inline bool gres_offer_lends(const struct gres_offer *offer)
{
	return offer->lent_up_to >= 0;
}

/* Why the job could not be placed, if GRES were why. `comment` is the job's. */
extern enum cause gres_offer_explain(struct gres_offer *offer,
				     const char *comment);

#endif
