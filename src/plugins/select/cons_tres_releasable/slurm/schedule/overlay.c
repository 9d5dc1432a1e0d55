/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/overlay.h"

#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

extern void overlay_set(struct overlay *overlay, uint64_t *count,
			uint64_t value)
{
	struct change change = { count, *count, true };

	APPEND(overlay->changes, overlay->change_count, change);
	*count = value;
}

extern void overlay_lift(struct overlay *overlay)
{
	while (overlay->change_count) {
		struct change change =
			overlay->changes[--overlay->change_count];

		if (change.is_wide)
			*(uint64_t *) change.count = change.before;
		else
			*(uint32_t *) change.count = change.before;
	}
	free(overlay->changes);
	overlay->changes = NULL;
}

extern void overlay_license_request(struct overlay *overlay, job_record_t *job,
				    struct pool pool, int64_t count)
{
	licenses_t *license;

	FOR_EACH(license, job->license_list) {
		struct change change = { &license->total, license->total,
					 false };

		if (license_pools_resource(license) != pool.resource)
			continue;
		APPEND(overlay->changes, overlay->change_count, change);
		license->total = count;
	}
}

extern void overlay_gres_used(struct overlay *overlay, struct pool pool,
			      int64_t change)
{
	struct gres_counter counter;
	int64_t allocated;
	uint64_t *all_types;

	if (!change || !gres_pools_find(pool, &counter))
		return;
	allocated = *counter.allocated;
	all_types = &counter.node->gres_cnt_alloc;
	change = min64(change,
		       max64(0, (int64_t) *counter.available - allocated));
	change = max64(change, -allocated);
	overlay_set(overlay, counter.allocated, allocated + change);
	if (counter.allocated != all_types)
		overlay_set(overlay, all_types,
			    max64(0, (int64_t) *all_types + change));
}

extern void overlay_hide_gres(struct overlay *overlay,
			      const struct holder *holder, struct pool pool)
{
	job_record_t *job;
	uint64_t *count;

	if (pool.resource->is_gres && (job = find_job_record(holder->job_id)) &&
	    (count = gres_pools_job_count(job, pool)))
		overlay_set(overlay, count, 0);
}
