/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a job that stands on a suspended job's cores keeps it off them. */
#ifndef RELEASABLE_SHARED_CORES_H
#define RELEASABLE_SHARED_CORES_H

#include "core/state/ledger.h"

/* What Slurm says of that other job. */
struct neighbor {
	uint32_t job_id;
	enum job_status status;
	bool outranks;
	bool is_in_lower_tier;
	bool is_in_same_partition;
	bool can_be_suspended;
	bool priority_is_zero;
	bool has_cores; /* cons_tres still counts them as allocated */
};

/* Updates `cores` and `outranked_by` of the suspended job, given `coreless`. */
extern void shared_cores_add(const struct ledger *ledger,
			     struct holder_info *info,
			     const struct neighbor *other);

#endif
