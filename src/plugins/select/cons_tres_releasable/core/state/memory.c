/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/memory.h"

#include <stdlib.h>

static int _compare(const void *node, const void *alloc)
{
	return *(const int32_t *) node -
	       ((const struct memory_alloc *) alloc)->node;
}

extern struct memory_alloc *memory_find(const struct memory_list *list,
					int32_t node)
{
	return list->count ? bsearch(&node, list->items, list->count,
				     sizeof(*list->items), _compare) :
			     NULL;
}

extern void memory_set(struct memory_list *list, struct memory_list allocs)
{
	for (size_t i = 0; i < allocs.count; i++) {
		const struct memory_alloc *earlier =
			memory_find(list, allocs.items[i].node);

		if (!earlier)
			continue;
		allocs.items[i].swap = earlier->swap;
		allocs.items[i].resident = earlier->resident;
	}
	free(list->items);
	*list = allocs;
}

extern int64_t memory_residue(const struct memory_alloc *alloc)
{
	if (memory_has_failed(alloc))
		return alloc->mb;
	return (alloc->swap == SWAP_DONE) ? min64(alloc->resident, alloc->mb) :
					    memory_usual_residue(alloc);
}
