/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary heap. Of two equal keys, the lower `tie` comes first. */
#ifndef RELEASABLE_PLANNER_HEAP_H
#define RELEASABLE_PLANNER_HEAP_H

#include "common/util.h"

struct heap_item {
	int64_t key;
	uint64_t tie;
	void *data;
};

struct heap {
	struct heap_item *items;
	size_t count;
	size_t room;
};

extern void heap_push(struct heap *heap, struct heap_item item);
extern struct heap_item heap_pop(struct heap *heap);

#endif
