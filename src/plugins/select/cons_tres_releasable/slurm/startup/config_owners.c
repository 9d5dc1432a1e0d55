/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/config_owners.h"

#include "slurm/job/accounts.h"

static bool _check_sum(const struct resource *resource,
		       const struct share *share, struct conf_error *mistake)
{
	if (share->nominal_below <= share->nominal)
		return true;
	if (!share->account)
		return conf_fail(mistake, resource->line,
				 "Owners of %s add up to %" PRId64
				 " tokens, but the pool has %" PRId64,
				 resource_name(resource), share->nominal_below,
				 share->nominal);
	return conf_fail(mistake, resource->line,
			 "Owners of %s give the sub-accounts of %s %" PRId64
			 " tokens, but its own share is %" PRId64,
			 resource_name(resource), share->account->name,
			 share->nominal_below, share->nominal);
}

extern bool config_owners_check(const struct resource *resource,
				struct conf_error *mistake)
{
	const struct share_table *table = shares_find(&ledger.shares, resource);

	if (!table)
		return true;
	if (!(accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS))
		return conf_fail(
			mistake, resource->line,
			"Owners needs AccountingStorageEnforce=associations in "
			"slurm.conf, or a job could name any account");
	/* slurmdbd has yet to tell of the accounts, or of a remote license. */
	if (!accounts_are_known() || !table->whole.nominal)
		return true;
	for (size_t i = 0; i < resource->owners.count; i++)
		if (!table->items[i].account->exists)
			return conf_fail(mistake, resource->line,
					 "Owners names \"%s\", and Slurm has "
					 "no account of that name",
					 table->items[i].account->name);
	for (size_t i = 0; i < resource->owners.count; i++)
		if (!_check_sum(resource, &table->items[i], mistake))
			return false;
	return _check_sum(resource, &table->whole, mistake);
}
