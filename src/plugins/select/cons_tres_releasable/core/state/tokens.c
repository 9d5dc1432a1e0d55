/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/tokens.h"

extern void tokens_add(struct token_list *list, struct tokens tokens)
{
	ASSERT(tokens.pool.resource);
	for (size_t i = 0; i < list->count; i++) {
		if (pool_equals(list->items[i].pool, tokens.pool)) {
			list->items[i].count += tokens.count;
			return;
		}
	}
	APPEND(list->items, list->count, tokens);
}

extern int64_t tokens_of_resource(const struct token_list *list, size_t item)
{
	int64_t count = 0;

	ASSERT(item < list->count);
	for (size_t i = 0; i < list->count; i++) {
		if (list->items[i].pool.resource !=
		    list->items[item].pool.resource)
			continue;
		if (i < item)
			return 0;
		count += list->items[i].count;
	}
	return count;
}
