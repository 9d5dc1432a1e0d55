/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/shared_cores.h"

/* Only a job that resumes, or is between two slices, is about to run again. */
static bool _stays_suspended(const struct ledger *ledger,
			     const struct neighbor *other)
{
	const struct holder *holder = ledger_find(ledger, other->job_id);

	if (holder && (holder->saved.phase == PHASE_REACQUIRING))
		return false;
	return !other->is_in_same_partition || other->priority_is_zero ||
	       (holder && holder_is_lent(holder));
}

static enum cores _bearing(const struct ledger *ledger, bool coreless,
			   const struct neighbor *other)
{
	enum cores taken = (other->status == STATUS_COMPLETING) ?
				   CORES_CLEARING :
				   CORES_TAKEN;

	if (other->status == STATUS_SUSPENDED) {
		if (coreless && other->is_in_same_partition && other->has_cores)
			return CORES_TAKEN;
		if (_stays_suspended(ledger, other))
			return CORES_FREE;
	}
	if (other->outranks)
		return taken;
	if (other->is_in_lower_tier)
		return other->can_be_suspended ? CORES_FREE : taken;
	if ((other->status == STATUS_COMPLETING) ||
	    !other->is_in_same_partition || coreless)
		return taken;
	return ledger->site.has_gang ? CORES_SHARED : CORES_FREE;
}

extern void shared_cores_add(const struct ledger *ledger,
			     struct holder_info *info,
			     const struct neighbor *other)
{
	ASSERT(other->status != STATUS_GONE);
	info->cores =
		max64(info->cores, _bearing(ledger, info->coreless, other));
	if ((other->status == STATUS_RUNNING) && other->outranks)
		info->outranked_by = other->job_id;
}
