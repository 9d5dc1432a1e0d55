/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm's accounts, and the shares that Owners gives them of a license. A share
 * is a guarantee and no limit; core/policy/owners.h says what follows from it.
 */
#ifndef RELEASABLE_SHARES_H
#define RELEASABLE_SHARES_H

#include "core/state/holder.h"

struct share {
	const struct account *account; /* NULL for the whole pool */
	struct share *parent; /* the nearest owner above, or the whole pool */
	int64_t nominal; /* as Owners has it */
	int64_t nominal_below; /* of the shares that have it as their parent */
	int64_t size; /* shrunk in proportion to outside use */
	int64_t size_below;
	int64_t used; /* by charged jobs, those of sub-accounts included */
	int64_t pinned; /* by jobs that cannot be preempted, beyond the shares
			   below */
};

struct share_table {
	const struct resource *resource;
	struct share whole; /* for the accounts that own nothing */
	struct share *items; /* in the order of the resource's owners */
	bool is_new; /* some size has changed since it was last reported */
};

struct account {
	char *name;
	const struct account *parent;
	bool exists;
	struct share *
		*owns; /* for each table; NULL where Owners does not name it */
	int64_t listed; /* for owners_admit() */
};

struct share_list {
	struct share_table *tables;
	size_t table_count;
	struct account **accounts; /* by name */
	size_t account_count;
	bool tree_has_changed;
	uint64_t counted_at; /* the ledger's revision */
};

extern void shares_init(struct share_list *list, const struct config *config);
extern void shares_free(struct share_list *list);

/* NULL if the resource has no Owners. */
extern struct share_table *shares_find(const struct share_list *list,
				       const struct resource *resource);

/* Adds the account if it is new. It then owns nothing until it is described. */
extern struct account *shares_account(struct share_list *list, const char *name,
				      bool *is_new);
extern void shares_describe(struct share_list *list, struct account *account,
			    const struct account *parent, bool exists);

/* The share that a job of `account`, which may be NULL, counts against. */
extern struct share *shares_of(const struct share_list *list,
			       struct share_table *table,
			       const struct account *account);

/* `total` is Slurm's count, and `left` what outside use leaves of it. */
extern void shares_resize(struct share_list *list, struct share_table *table,
			  int64_t total, int64_t left);

extern void shares_count(struct share_list *list, struct holder *const *holders,
			 size_t count);

/* Whether so many more tokens that nobody can take back would be another's. */
extern bool shares_would_pin_others(const struct share *share, int64_t count);

#endif
