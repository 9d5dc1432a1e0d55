/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Counts as one pending job should see them, for the length of its test.
 *
 * Tokens that it could take from victims are shown as free, and tokens that are
 * not for it as used. Slurm's own code then places the job in a single test.
 */
#ifndef RELEASABLE_OVERLAY_H
#define RELEASABLE_OVERLAY_H

#include "slurm/plugin_state.h"

struct overlay {
	struct change {
		void *count;
		uint64_t before;
		bool is_wide;
	} *changes;
	size_t change_count;
};

extern void overlay_set(struct overlay *overlay, uint64_t *count,
			uint64_t value);

/* Puts everything back. */
extern void overlay_lift(struct overlay *overlay);

/*
 * Licenses change in the job's request, not in the cluster's counts, which
 * scontrol reads without the job lock.
 */
extern void overlay_license_request(struct overlay *overlay, job_record_t *job,
				    struct pool pool, int64_t count);

/* Adds to the pool's allocated count, within the pool's size. */
extern void overlay_gres_used(struct overlay *overlay, struct pool pool,
			      int64_t change);

/* So that Slurm's what-if tests do not free the holder's GRES a second time. */
extern void overlay_hide_gres(struct overlay *overlay,
			      const struct holder *holder, struct pool pool);

#endif
