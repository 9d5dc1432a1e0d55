/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What ownership says of two jobs, before their ranks are looked at.
 *
 * Only the shares below the one that both jobs are in count. A job is within
 * its share if any of those has room for all its tokens. Such a job may take
 * from one that is not, and nobody takes from it.
 */
#ifndef RELEASABLE_OWNERS_H
#define RELEASABLE_OWNERS_H

#include "core/state/ledger.h"

/* A holder, or a job that asks for tokens. */
struct party {
	const struct account *account;
	const struct holder *holder;
	const struct token_list *wants; /* if it is no holder */
};

static inline struct party party_of(const struct holder *holder)
{
	return (struct party) { holder->info.account, .holder = holder };
}

/* For the licenses that both have. Both are false where rank decides. */
struct ownership {
	bool is_within;
	bool other_is_within;
};

/* All of these need ledger_count_shares() first. */
extern struct ownership owners_compare_shares(const struct ledger *ledger,
					      struct party party,
					      const struct holder *other);

/* A pass asks for each victim and newcomer, and most sites have no owners. */
static inline struct ownership owners_compare(const struct ledger *in_ledger,
					      struct party party,
					      const struct holder *other)
{
	return in_ledger->shares.table_count ?
		       owners_compare_shares(in_ledger, party, other) :
		       (struct ownership) { 0 };
}

/* Whether the job is within its share against anybody at all. */
extern bool owners_is_within(const struct ledger *ledger, struct party party);

/* Whether so many tokens of an owned license are more than is free of it. */
extern bool owners_lack_tokens(const struct ledger *ledger,
			       const struct resource *resource, int64_t count);

/* Whether a job that cannot be preempted would need another account's tokens.
 */
extern bool owners_forbid_pinning(const struct ledger *ledger,
				  struct party party);

/* A job that could be made to give its tokens up. */
struct donor {
	struct holder *holder;
	bool loses_work;
	bool is_admitted; /* owners_admit() only ever clears it */
};

/*
 * Leaves the donors from which the job may take `need` tokens. An account gives
 * jobs up only while it is over its share, and the furthest over goes first. If
 * what is owed to the job will do, nobody else is left.
 */
extern void owners_admit(const struct ledger *ledger, struct party party,
			 const struct resource *resource, int64_t need,
			 struct donor *donors, size_t count);

#endif
