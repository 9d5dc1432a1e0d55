/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/heap.h"

static bool _is_before(struct heap_item a, struct heap_item b)
{
	return (a.key != b.key) ? (a.key < b.key) : (a.tie < b.tie);
}

extern void heap_push(struct heap *heap, struct heap_item item)
{
	size_t at = heap->count;

	if (at == heap->room) {
		heap->items = mem_grow(heap->items, at, sizeof(item));
		heap->room++;
	}
	heap->count++;
	for (; at && _is_before(item, heap->items[(at - 1) / 2]);
	     at = (at - 1) / 2)
		heap->items[at] = heap->items[(at - 1) / 2];
	heap->items[at] = item;
}

extern struct heap_item heap_pop(struct heap *heap)
{
	struct heap_item *items = heap->items;
	struct heap_item first = items[0], last = items[--heap->count];
	size_t at = 0, child;

	while ((child = (2 * at) + 1) < heap->count) {
		child += (child + 1 < heap->count) &&
			 _is_before(items[child + 1], items[child]);
		if (!_is_before(items[child], last))
			break;
		items[at] = items[child];
		at = child;
	}
	items[at] = last;
	return first;
}
