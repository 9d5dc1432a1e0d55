/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Builds a holder's allocs: those in Slurm's pools, and one at each server. For
 * ledger.c. */
#ifndef RELEASABLE_TOKEN_ALLOCS_H
#define RELEASABLE_TOKEN_ALLOCS_H

#include "core/state/pool_usage.h"

struct pool_source {
	struct pool_table *pools;
	const struct server_list *servers;
	msec_t now;
};

extern void token_allocs_set(struct pool_source source, struct holder *holder,
			     const struct token_list *tokens);
extern void token_allocs_set_at_server(struct pool_source source,
				       struct holder *holder,
				       const struct resource *resource,
				       int64_t count);

#endif
