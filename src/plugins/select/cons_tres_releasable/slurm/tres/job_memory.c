/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/job_memory.h"

#include <stdatomic.h>

#include "slurm/schedule/overlay.h"
#include "slurm/stock.h"

/* Slurm publishes its counts without the job lock, which guards the ledger. */
static atomic_bool may_be_lent;

static bool _has_memory(const job_record_t *job)
{
	return job->job_resrcs && job->job_resrcs->node_bitmap &&
	       job->job_resrcs->memory_allocated;
}

extern struct memory_list job_memory_of(const job_record_t *job)
{
	const job_resources_t *resources = job->job_resrcs;
	struct memory_list list = { 0 };

	if (!_has_memory(job))
		return list;
	for (int node = 0, i = 0;
	     (i < (int) resources->nhosts) &&
	     next_node_bitmap(resources->node_bitmap, &node);
	     node++, i++)
		if (resources->memory_allocated[i])
			APPEND(list.items, list.count,
			       (struct memory_alloc){
				       node,
				       .mb = resources->memory_allocated[i] });
	return list;
}

extern void job_memory_read(struct holder *holder, const job_record_t *job)
{
	if (holder->settings.takes_memory || holder_has_memory_at_stake(holder))
		memory_set(&holder->memory, job_memory_of(job));
}

struct tally {
	int32_t node;
	int64_t mb;
};

static int _add_completing(void *item, void *argument)
{
	const job_record_t *job = item;
	struct tally *tally = argument;

	if (IS_JOB_COMPLETING(job) && job->node_bitmap_cg &&
	    bit_test(job->node_bitmap_cg, tally->node)) {
		struct memory_list list = job_memory_of(job);
		const struct memory_alloc *alloc =
			memory_find(&list, tally->node);

		tally->mb += alloc ? alloc->mb : 0;
		free(list.items);
	}
	return 0;
}

static int64_t _size(const node_record_t *node)
{
	return (int64_t) node->real_memory - (int64_t) node->mem_spec_limit;
}

extern struct node_memory job_memory_on_node(int32_t index)
{
	const node_record_t *node = (index < node_record_count) ?
					    node_record_table_ptr[index] :
					    NULL;
	struct tally completing = { index, 0 };

	if (!node)
		return (struct node_memory){ 0 };
	if (IS_NODE_COMPLETING(node))
		list_for_each_ro(job_list, _add_completing, &completing);
	return (struct node_memory){
		.size = _size(node),
		.free = _size(node) -
			(int64_t) select_node_usage[index].alloc_memory,
		.completing = completing.mb,
		.spare = node->mem_spec_limit,
	};
}

extern void job_memory_note_config(void)
{
	bool may = false;

	for (size_t i = 0; i < ledger.config.resource_count; i++)
		may |= ledger.config.resources[i]->lend_memory;
	for (size_t i = 0; i < ledger.holder_count; i++)
		may |= holder_has_memory_at_stake(ledger.holders[i]);
	may_be_lent = may;
}

extern int job_memory_add_job(job_record_t *job)
{
	struct overlay overlay = { 0 };
	node_record_t *node;
	int rc;

	for (int i = 0;
	     may_be_lent && _has_memory(job) &&
	     (node = next_node_bitmap(job->job_resrcs->node_bitmap, &i));
	     i++)
		overlay_set(&overlay, &node->real_memory, INT64_MAX);
	rc = stock_nodeinfo_set(job);
	overlay_lift(&overlay);
	return rc;
}

extern int job_memory_reconfigure(void)
{
	struct overlay overlay = { 0 };
	node_record_t *node;
	int rc;

	for (int i = 0; may_be_lent && (node = next_node(&i)); i++)
		overlay_set(&overlay, &node->real_memory, INT64_MAX);
	rc = stock_reconfigure();
	overlay_lift(&overlay);
	return rc;
}

extern int job_memory_publish(void)
{
	/* From 26.05 two threads can be here at once. */
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	struct overlay overlay = { 0 };
	node_record_t *node;
	int rc;

	if (!may_be_lent || !select_node_usage)
		return stock_nodeinfo_set_all();
	pthread_mutex_lock(&mutex);
	for (int i = 0; (node = next_node(&i)); i++) {
		uint64_t *allocated = &select_node_usage[i].alloc_memory;

		if ((int64_t) *allocated > _size(node))
			overlay_set(&overlay, allocated, max64(_size(node), 0));
	}
	rc = stock_nodeinfo_set_all();
	overlay_lift(&overlay);
	pthread_mutex_unlock(&mutex);
	return rc;
}
