/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/job_places.h"

extern size_t job_places_of_node(const node_record_t *node, uint64_t *hosts)
{
	const char *names[NODE_NAMES] = { node->name, node->node_hostname,
					  node->comm_name };
	size_t count = 0;

	for (size_t i = 0; i < NODE_NAMES; i++)
		if (names[i] && (!i || xstrcmp(names[i], names[i - 1])))
			hosts[count++] = answer_host(names[i]);
	return count;
}

extern struct place job_places_of(const job_record_t *job)
{
	struct place place = { .uid = job->user_id };
	node_record_t *node;

	if (!job->node_bitmap)
		return place;
	place.hosts = mem_zeroed(NODE_NAMES * bit_set_count(job->node_bitmap),
				 sizeof(*place.hosts));
	for (int i = 0; (node = next_node_bitmap(job->node_bitmap, &i)); i++)
		place.host_count += job_places_of_node(
			node, place.hosts + place.host_count);
	return place;
}

extern void job_places_read(struct holder *holder, const job_record_t *job)
{
	/* A cloud node gets its host name as it boots, and the job waits for
	 * that. */
	if (ledger.servers.view_count &&
	    (!holder->place.hosts || holder->info.configuring))
		holder_set_place(holder, job_places_of(job));
}
