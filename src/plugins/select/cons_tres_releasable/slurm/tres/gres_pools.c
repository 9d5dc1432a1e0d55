/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/gres_pools.h"

static int _has_id(void *item, void *id)
{
	return ((gres_state_t *) item)->plugin_id == *(uint32_t *) id;
}

extern void gres_pools_identify(struct config *config)
{
	for (size_t i = 0; i < config->resource_count; i++) {
		struct resource *resource = config->resources[i];
		const char *full = resource_name(resource);
		char *name = xstrndup(full, strcspn(full, ":"));

		resource->gres_id = resource->is_gres ? gres_build_id(name) : 0;
		xfree(name);
	}
}

extern const struct resource *gres_pools_resource(uint32_t gres_id,
						  const char *type)
{
	const struct resource *any_type = NULL;

	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		const struct resource *resource = ledger.config.resources[i];
		const char *colon;

		if (!resource->is_gres || (resource->gres_id != gres_id))
			continue;
		if (!(colon = strchr(resource->tres, ':')))
			any_type = resource;
		else if (!xstrcmp(colon + 1, type))
			return resource;
	}
	return any_type;
}

extern bool gres_pools_has_files(const gres_state_t *state)
{
	const gres_node_state_t *node = state->gres_data;

	return (state->config_flags &
		(GRES_CONF_HAS_FILE | GRES_CONF_SHARED)) ||
	       node->gres_bit_alloc;
}

static bool _can_move(const gres_state_t *state)
{
	const gres_node_state_t *node = state->gres_data;

	return !node->no_consume && !gres_pools_has_files(state);
}

extern bool gres_pools_find(struct pool pool, struct gres_counter *counter)
{
	uint32_t id = pool.resource->gres_id;
	gres_node_state_t *gres;
	node_record_t *node;

	if (!pool.resource->is_gres || (pool.node < 0) ||
	    (pool.node >= node_record_count) ||
	    !(node = node_record_table_ptr[pool.node]) || !node->gres_list ||
	    !(counter->state =
		      list_find_first_ro(node->gres_list, _has_id, &id)) ||
	    !_can_move(counter->state))
		return false;

	counter->node = gres = counter->state->gres_data;
	counter->available = &gres->gres_cnt_avail;
	counter->allocated = &gres->gres_cnt_alloc;
	for (int i = 0; i < gres->type_cnt; i++) {
		if (gres->type_id[i] == pool.type) {
			counter->available = &gres->type_cnt_avail[i];
			counter->allocated = &gres->type_cnt_alloc[i];
			return true;
		}
	}
	return !pool.type;
}

extern const char *gres_pools_type_name(struct pool pool)
{
	struct gres_counter counter;

	if (!gres_pools_find(pool, &counter))
		return NULL;
	for (int i = 0; i < counter.node->type_cnt; i++)
		if (counter.node->type_id[i] == pool.type)
			return counter.node->type_name[i];
	return NULL;
}

extern void gres_pools_on_node(const node_record_t *node,
			       struct token_list *list)
{
	gres_state_t *state;

	FOR_EACH(state, node->gres_list) {
		const gres_node_state_t *gres = state->gres_data;

		for (int i = 0; i < max64(gres->type_cnt, 1); i++) {
			struct tokens alloc = { .pool.node = node->index };

			alloc.pool.type = gres->type_cnt ? gres->type_id[i] : 0;
			alloc.pool.resource = gres_pools_resource(
				state->plugin_id,
				gres->type_cnt ? gres->type_name[i] : NULL);
			if (!alloc.pool.resource || !_can_move(state))
				continue;
			gres_pools_read(&alloc);
			APPEND(list->items, list->count, alloc);
		}
	}
}

static void _add_allocation(job_record_t *job, const gres_state_t *state,
			    struct token_list *list)
{
	const gres_job_state_t *gres = state->gres_data;
	struct tokens alloc = {
		.pool.resource =
			gres_pools_resource(state->plugin_id, gres->type_name),
		.pool.type = gres->type_id,
	};
	struct gres_counter counter;
	uint32_t offset = 0;

	if (!alloc.pool.resource || !gres->gres_cnt_node_alloc)
		return;
	for (int node = 0;
	     (offset < gres->node_cnt) &&
	     next_node_bitmap(job->job_resrcs->node_bitmap, &node);
	     node++, offset++) {
		alloc.pool.node = node;
		alloc.count = gres->gres_cnt_node_alloc[offset];
		if ((alloc.count > 0) && gres_pools_find(alloc.pool, &counter))
			tokens_add(list, alloc);
	}
}

extern void gres_pools_held(job_record_t *job, struct token_list *list)
{
	gres_state_t *state;

	if (!job->job_resrcs || !job->job_resrcs->node_bitmap)
		return;
	FOR_EACH(state, job->gres_list_alloc)
		_add_allocation(job, state, list);
}

static int _is_allocation_of(void *item, void *argument)
{
	const gres_state_t *state = item;
	const gres_job_state_t *gres = state->gres_data;
	const struct pool *pool = argument;

	return (state->plugin_id == pool->resource->gres_id) &&
	       (gres->type_id == pool->type) && gres->gres_cnt_node_alloc;
}

extern uint64_t *gres_pools_job_count(job_record_t *job, struct pool pool)
{
	bitstr_t *nodes = job->job_resrcs ? job->job_resrcs->node_bitmap : NULL;
	gres_job_state_t *gres;
	gres_state_t *state;
	uint32_t offset;

	/* Backfill asks this of every holder, and an iterator allocates. */
	if (!nodes || (pool.node < 0) || !bit_test(nodes, pool.node) ||
	    !job->gres_list_alloc ||
	    !(state = list_find_first_ro(job->gres_list_alloc,
					 _is_allocation_of, &pool)))
		return NULL;
	gres = state->gres_data;
	offset = bit_set_count_range(nodes, 0, pool.node);
	return (offset < gres->node_cnt) ? &gres->gres_cnt_node_alloc[offset] :
					   NULL;
}

extern void gres_pools_read(struct tokens *alloc)
{
	struct gres_counter counter;

	alloc->total = alloc->free = 0;
	if (gres_pools_find(alloc->pool, &counter)) {
		alloc->total = *counter.available;
		alloc->free = alloc->total - (int64_t) *counter.allocated;
	}
}

static void _add(uint64_t *count, int64_t change)
{
	*count = max64(0, (int64_t) *count + change);
}

extern void gres_pools_move(const struct holder *holder, bool charge)
{
	for (size_t i = 0; i < holder->slurm_count; i++) {
		const struct token_alloc *alloc = &holder->allocs[i];
		int64_t change = charge ? alloc->count : -alloc->count;
		struct gres_counter counter;

		if (alloc->kept || !gres_pools_find(alloc->pool, &counter))
			continue;
		_add(&counter.node->gres_cnt_alloc, change);
		if (counter.allocated != &counter.node->gres_cnt_alloc)
			_add(counter.allocated, change);
		xfree(counter.node->gres_used); /* Slurm's cached text */
		last_node_update = time(NULL);
	}
}
