/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/job/accounts.h"

#include "slurm/log/warnings.h"
#include "slurm/tres/license_pools.h"

static assoc_mgr_lock_t locks = { .assoc = READ_LOCK };

static struct account *_account(const char *name);

static const slurmdb_assoc_rec_t *_association(const char *account)
{
	slurmdb_assoc_rec_t wanted = { .acct = (char *) account,
				       .uid = NO_VAL };
	slurmdb_assoc_rec_t *found = NULL;

	assoc_mgr_fill_in_assoc(acct_db_conn, &wanted,
				ACCOUNTING_ENFORCE_ASSOCS, &found, true);
	return found;
}

static void _describe(struct account *account)
{
	const slurmdb_assoc_rec_t *found = _association(account->name);
	const slurmdb_assoc_rec_t *parent =
		(found && found->usage) ? found->usage->parent_assoc_ptr : NULL;

	shares_describe(&ledger.shares, account,
			(parent && parent->acct) ? _account(parent->acct) :
						   NULL,
			found);
}

static struct account *_account(const char *name)
{
	bool is_new;
	struct account *account = shares_account(&ledger.shares, name, &is_new);

	if (is_new)
		_describe(account);
	return account;
}

extern bool accounts_are_known(void)
{
	return (accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS) &&
	       assoc_mgr_assoc_list && list_count(assoc_mgr_assoc_list);
}

extern const struct account *accounts_of(const job_record_t *job)
{
	struct account *account;
	bool is_new;

	if (!ledger.shares.table_count || !job->account)
		return NULL;
	account = shares_account(&ledger.shares, job->account, &is_new);
	if (is_new && accounts_are_known()) {
		assoc_mgr_lock(&locks);
		_describe(account);
		assoc_mgr_unlock(&locks);
	}
	return account;
}

static bool _is_owner(const struct account *account)
{
	for (size_t i = 0; i < ledger.shares.table_count; i++)
		if (account->owns[i])
			return true;
	return false;
}

static void _refresh_tree(void)
{
	const struct share_list *shares = &ledger.shares;
	const struct account **deleted = NULL;
	size_t count = 0;

	assoc_mgr_lock(&locks);
	/* A new parent moves the later ones up, so some are read twice. */
	for (size_t i = 0; i < shares->account_count; i++) {
		struct account *account = shares->accounts[i];
		bool existed = account->exists;

		_describe(account);
		if (existed && !account->exists && _is_owner(account))
			APPEND(deleted, count, account);
	}
	assoc_mgr_unlock(&locks);
	for (size_t i = 0; i < count; i++)
		warnings_write(NULL,
			       "the account %s was deleted, and owns nothing "
			       "from now on",
			       deleted[i]->name);
	free(deleted);
}

extern void accounts_refresh(void)
{
	if (!ledger.shares.table_count)
		return;
	if (accounts_are_known())
		_refresh_tree();
	for (size_t i = 0; i < ledger.shares.table_count; i++) {
		struct tokens counts = {
			.pool = { ledger.shares.tables[i].resource, ANY_NODE,
				  0 }
		};

		license_pools_read(&counts);
		usage_set_counts(&ledger.pools, &counts);
	}
	ledger_count_shares(&ledger);
}
