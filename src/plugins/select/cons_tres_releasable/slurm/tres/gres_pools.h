/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Count-only GRES as pools: one for each node and type.
 *
 * Only the nodes' counts move. Slurm saves a job's own GRES counts, so those
 * stay as they are, and a released job is charged again for the moment in which
 * Slurm's own code frees it.
 */
#ifndef RELEASABLE_GRES_POOLS_H
#define RELEASABLE_GRES_POOLS_H

#include "slurm/plugin_state.h"

/* Where Slurm counts a pool. */
struct gres_counter {
	gres_state_t *state;
	gres_node_state_t *node;
	uint64_t *available; /* of the type, if the GRES has types */
	uint64_t *allocated;
};

/* Fills in each GRES resource's `gres_id`. */
extern void gres_pools_identify(struct config *config);

/* The resource that a GRES is, or NULL. `type` may be NULL. */
extern const struct resource *gres_pools_resource(uint32_t gres_id,
						  const char *type);

extern bool gres_pools_has_files(const gres_state_t *state);
extern bool gres_pools_find(struct pool pool, struct gres_counter *counter);

/* NULL if the pool has no type. */
extern const char *gres_pools_type_name(struct pool pool);

/* Lists a node's releasable pools, with their counts and a `count` of zero. */
extern void gres_pools_on_node(const node_record_t *node,
			       struct token_list *list);

extern void gres_pools_held(job_record_t *job, struct token_list *list);
extern void gres_pools_read(struct tokens *alloc);
extern void gres_pools_move(const struct holder *holder, bool charge);

/* The job's own count in a pool, or NULL. */
extern uint64_t *gres_pools_job_count(job_record_t *job, struct pool pool);

#endif
