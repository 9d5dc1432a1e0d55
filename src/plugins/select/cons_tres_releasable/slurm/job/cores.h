/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which jobs stand on a suspended job's cores. */
#ifndef RELEASABLE_CORES_H
#define RELEASABLE_CORES_H

#include "slurm/plugin_state.h"

/* The jobs that have cores, gathered once for many questions. */
struct occupants {
	job_record_t **jobs; /* free() it */
	size_t count;
};

extern struct occupants cores_occupants(void);

/* Sets `cores`, `outranked_by` and `coreless`. */
extern void cores_read(struct holder_info *info, job_record_t *job,
		       const struct occupants *occupants);

extern bool cores_overlap(const job_record_t *a, const job_record_t *b);

/* Whether cons_tres still counts the job's cores as allocated. */
extern bool cores_are_allocated(const job_record_t *job);

#endif
