/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/token_allocs.h"

#include <stdlib.h>

static struct token_alloc *_at_server(struct pool_source source,
				      struct holder *holder,
				      const struct resource *resource)
{
	const struct server_view *view = servers_find(source.servers, resource);
	struct token_alloc alloc = { .pool = pool_at_server(resource) };

	if (view && !holder_at_server(holder, resource)) {
		alloc.usage = usage_follow_server(source.pools, view);
		alloc.at_server.needed_at = alloc.at_server.idle_since =
			source.now;
		APPEND(holder->allocs, holder->alloc_count, alloc);
	}
	return holder_at_server(holder, resource);
}

/* What it has had at a server stands until the server shows less. */
static void _set_allocs_at_servers(struct pool_source source,
				   struct holder *holder,
				   const struct token_list *tokens,
				   const struct token_alloc *earlier,
				   size_t earlier_count)
{
	for (size_t i = 0; i < earlier_count; i++) {
		if (!pool_is_at_server(earlier[i].pool))
			continue;
		APPEND(holder->allocs, holder->alloc_count, earlier[i]);
		holder->allocs[holder->alloc_count - 1].at_server.requested = 0;
	}
	for (size_t i = 0; i < tokens->count; i++) {
		const struct tokens *item = &tokens->items[i];
		struct token_alloc *alloc =
			_at_server(source, holder, item->pool.resource);

		if (!alloc)
			continue;
		if (!pool_is_at_server(item->pool))
			alloc->at_server.requested += item->count;
		alloc->count =
			max64(alloc->count,
			      max64(item->count, alloc->at_server.requested));
	}
}

extern void token_allocs_set(struct pool_source source, struct holder *holder,
			     const struct token_list *tokens)
{
	struct token_alloc *earlier = holder->allocs;
	size_t earlier_count = holder->alloc_count;

	usage_uncount(holder);
	holder->allocs = NULL;
	holder->alloc_count = 0;
	for (size_t i = 0; i < tokens->count; i++) {
		const struct tokens *item = &tokens->items[i];
		struct token_alloc alloc = { item->pool, .count = item->count };

		ASSERT(item->count > 0);
		if (pool_is_at_server(item->pool))
			continue;
		alloc.usage = usage_set_counts(source.pools, item);
		for (size_t j = 0; j < earlier_count; j++)
			alloc.kept |= earlier[j].kept &&
				      pool_equals(alloc.pool, earlier[j].pool);
		APPEND(holder->allocs, holder->alloc_count, alloc);
	}
	holder->slurm_count = holder->alloc_count;
	_set_allocs_at_servers(source, holder, tokens, earlier, earlier_count);
	free(earlier);
	holder_merge_settings(holder);
}

extern void token_allocs_set_at_server(struct pool_source source,
				       struct holder *holder,
				       const struct resource *resource,
				       int64_t count)
{
	struct token_alloc *alloc;

	usage_uncount(holder);
	alloc = _at_server(source, holder, resource);
	ASSERT(count >= alloc->at_server.requested);
	if (!(alloc->count = count))
		*alloc = holder->allocs[--holder->alloc_count];
	holder_merge_settings(holder);
	usage_count(holder, source.now);
}
