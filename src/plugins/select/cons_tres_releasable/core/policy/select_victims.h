/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses victims. Higher levels are spared as far as lower ones can stand in;
 * within a level the plan idles the fewest tokens, then cores, then jobs.
 *
 * The search within a level is exact until PLAN_BUDGET runs out. Past that the
 * plan may idle more than the least possible, but never has a needless victim.
 */
#ifndef RELEASABLE_SELECT_VICTIMS_H
#define RELEASABLE_SELECT_VICTIMS_H

#include "core/state/ledger.h"

#define SELECT_BUDGET 200000

struct option {
	const int64_t *gives; /* tokens, for each pool that is short */
	uint32_t rank;
	bool loses_work; /* it would be requeued or cancelled */
	int64_t seniority; /* with youngest_first, its age; otherwise 0 */
	int64_t idles; /* all the tokens that it gives up */
	uint32_t cores;
	uint32_t job_id;
	bool chosen;
};

extern struct option select_option(const struct site *site,
				   const struct holder *holder,
				   const int64_t *gives);

/*
 * Sets `chosen` so that the options cover `shortfall`, and reorders them.
 * Fails, choosing none, if all together cannot.
 */
extern bool select_victims(struct option *options, size_t option_count,
			   const int64_t *shortfall, size_t pool_count);

#endif
