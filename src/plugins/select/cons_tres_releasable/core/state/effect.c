/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/effect.h"

#include <stdlib.h>

static void _empty(struct effect_queue *queue)
{
	while (queue->count)
		free(queue->effects[--queue->count].node);
	queue->taken = 0;
}

extern bool effect_take(struct effect_queue *queue, struct effect *effect)
{
	ASSERT(queue->taken <= queue->count);
	if (queue->taken == queue->count) {
		_empty(queue);
		return false;
	}
	*effect = queue->effects[queue->taken++];
	return true;
}

extern void effect_free_queue(struct effect_queue *queue)
{
	_empty(queue);
	free(queue->effects);
}
