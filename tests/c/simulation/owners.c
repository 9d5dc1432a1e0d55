/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Departments a and b, a's sub-account a1, and c, which owns nothing. */
#include "core/policy/turns.h"
#include "world.h"

static const struct {
	const char *name;
	int department;
	int64_t share; /* of the department, as OWNERS gives it */
} accounts[ACCOUNTS] = {
	{ "a", 0, 5 }, { "a1", 0, 5 }, { "b", 2, 4 }, { "c", 3, 0 }
};

static struct account *_account(int index)
{
	bool is_new;

	return shares_account(&world.ledger.shares, accounts[index].name,
			      &is_new);
}

extern void owners_describe(void)
{
	for (int i = 0; world.has_owners && (i < ACCOUNTS); i++)
		shares_describe(&world.ledger.shares, _account(i),
				(accounts[i].department == i) ?
					NULL :
					_account(accounts[i].department),
				true);
}

extern const struct account *owners_account(const struct job *job)
{
	return world.has_owners ? _account(job->account) : NULL;
}

/* Whether the owner could suspend it, as far as the job itself goes. */
static bool _is_in_reach(const struct job *other, const struct job *owner)
{
	const struct holder *holder = plugin_holder(other);

	return other->is_suspendable && !other->never_lets_go &&
	       other->slurm.launched &&
	       (holder->saved.spared_until <= world.now) &&
	       !(is_active(owner) &&
		 turns_spare(&world.ledger, plugin_holder(owner), holder)) &&
	       !(is_active(owner) &&
		 (plugin_holder(owner)->saved.other == other->id));
}

extern bool owners_is_kept_waiting(const struct job *job)
{
	int department = accounts[job->account].department;
	int64_t used = job->tokens[0];

	if (!job->tokens[0] || job->tokens[1] || job->tokens[2] ||
	    job->is_limited || job->charged || !job->is_suspendable ||
	    (job->has_record && (job->record.saved.retry_at > world.now)))
		return false;
	FOR_EACH(other, world.jobs) {
		if ((other == job) || !is_active(other) || !other->tokens[0])
			continue;
		/* A colleague that is suspended has its claim on the share. */
		if (accounts[other->account].department == department)
			used += other->tokens[0];
		else if (other->charged && !_is_in_reach(other, job))
			return false;
		else if (!other->charged &&
			 (plugin_holder(other)->saved.phase == PHASE_DRAINING))
			return false;
	}
	return used <= accounts[job->account].share;
}
