/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/policy/owners.h"

#include <stdlib.h>

static int64_t _count(struct party party, const struct resource *resource)
{
	const struct holder *holder = party.holder;

	for (size_t i = 0; holder && (i < holder->alloc_count); i++)
		if (holder->allocs[i].pool.resource == resource)
			return holder_resource_count(holder, i);
	for (size_t i = 0; !holder && (i < party.wants->count); i++)
		if (party.wants->items[i].pool.resource == resource)
			return party.wants->items[i].count;
	return 0;
}

static bool _is_under(const struct share *share, const struct share *above)
{
	while (share && (share != above))
		share = share->parent;
	return share;
}

/*
 * By how much the least overdrawn of the shares from `share` up to one that
 * `other` is in too would be overdrawn with `more` tokens. NEVER if there is
 * none.
 */
static int64_t _excess(const struct share *share, const struct share *other,
		       int64_t more)
{
	int64_t least = NEVER;

	for (; !_is_under(other, share); share = share->parent)
		least = min64(least, share->used + more - share->size);
	return least;
}

static bool _is_within(const struct share_list *list, struct share_table *table,
		       struct party party, const struct share *other)
{
	int64_t count = _count(party, table->resource);
	bool is_counted = party.holder && party.holder->charged;

	return count && (_excess(shares_of(list, table, party.account), other,
				 is_counted ? 0 : count) <= 0);
}

extern struct ownership owners_compare_shares(const struct ledger *ledger,
					      struct party party,
					      const struct holder *other)
{
	const struct share_list *list = &ledger->shares;
	struct ownership ownership = { 0 };

	for (struct share_table *table = list->tables;
	     list->table_count && (table < list->tables + list->table_count);
	     table++) {
		if (!_count(party, table->resource) ||
		    !_count(party_of(other), table->resource))
			continue;
		ownership.is_within |=
			_is_within(list, table, party,
				   shares_of(list, table, other->info.account));
		ownership.other_is_within |=
			_is_within(list, table, party_of(other),
				   shares_of(list, table, party.account));
	}
	return ownership;
}

extern bool owners_is_within(const struct ledger *ledger, struct party party)
{
	const struct share_list *list = &ledger->shares;

	for (size_t i = 0; i < list->table_count; i++)
		if (_is_within(list, &list->tables[i], party,
			       &list->tables[i].whole))
			return true;
	return false;
}

extern bool owners_lack_tokens(const struct ledger *ledger,
			       const struct resource *resource, int64_t count)
{
	const struct share *whole =
		&shares_find(&ledger->shares, resource)->whole;

	return whole->used + count > whole->size;
}

extern bool owners_forbid_pinning(const struct ledger *ledger,
				  struct party party)
{
	const struct share_list *list = &ledger->shares;

	for (size_t i = 0; i < list->table_count; i++)
		if (shares_would_pin_others(
			    shares_of(list, &list->tables[i], party.account),
			    _count(party, list->tables[i].resource)))
			return true;
	return false;
}

/* A donor, while its turn is worked out. */
struct turn {
	struct donor *donor;
	struct share *share;
	int64_t *listed; /* what the donors of its account have left */
	int64_t count;
	bool is_owed;
	bool is_taken;
};

struct admission {
	const struct share *share; /* the taker's */
	struct turn *turns;
	size_t count;
	int64_t need;
};

/* An account that owns nothing is over by all that it has. */
static int64_t _over_by(const struct admission *admission,
			const struct turn *turn)
{
	int64_t excess = _excess(turn->share, admission->share, 0);

	return (excess == NEVER) ? *turn->listed : excess;
}

/* The lowest rank; then the smallest job that will do, or else the largest. */
static bool _goes_first(const struct turn *a, const struct turn *b,
			int64_t need)
{
	const struct holder *first = a->donor->holder,
			    *second = b->donor->holder;

	if (first->info.standing.rank != second->info.standing.rank)
		return first->info.standing.rank < second->info.standing.rank;
	if (a->donor->loses_work != b->donor->loses_work)
		return b->donor->loses_work;
	if (a->count == b->count)
		return first->job_id > second->job_id;
	return (min64(a->count, b->count) >= need) ? (a->count < b->count) :
						     (a->count > b->count);
}

static struct turn *_next(const struct admission *admission, bool owed_ones)
{
	struct turn *next = NULL;
	int64_t most = 0;

	for (size_t i = 0; i < admission->count; i++) {
		struct turn *turn = &admission->turns[i];
		int64_t over =
			(turn->is_taken || (turn->is_owed != owed_ones)) ?
				0 :
				_over_by(admission, turn);

		if ((over > most) ||
		    (next && (over == most) &&
		     _goes_first(turn, next, admission->need))) {
			next = turn;
			most = over;
		}
	}
	return next;
}

static void _shift(const struct turn *turn, int64_t count)
{
	*turn->listed += count;
	for (struct share *share = turn->share; share; share = share->parent)
		share->used += count;
}

static void _take(struct admission *admission, bool owed_ones)
{
	struct turn *turn;

	while ((admission->need > 0) && (turn = _next(admission, owed_ones))) {
		turn->is_taken = true;
		admission->need -= turn->count;
		_shift(turn, -turn->count);
	}
}

extern void owners_admit(const struct ledger *ledger, struct party party,
			 const struct resource *resource, int64_t need,
			 struct donor *donors, size_t count)
{
	const struct share_list *list = &ledger->shares;
	struct share_table *table = shares_find(list, resource);
	struct admission admission = { shares_of(list, table, party.account),
				       .need = need };
	int64_t listed_without_account = 0;
	struct donor **by_rank = NULL;
	size_t by_rank_count = 0;
	bool is_covered;

	for (size_t i = 0; i < list->account_count; i++)
		list->accounts[i]->listed = 0;
	for (struct donor *donor = donors; donor < donors + count; donor++) {
		struct account *account =
			(struct account *) donor->holder->info.account;
		struct turn turn = {
			.donor = donor,
			.share = shares_of(list, table, account),
			.listed = account ? &account->listed :
					    &listed_without_account,
			.count = _count(party_of(donor->holder), resource),
		};

		if (!donor->is_admitted || !turn.count)
			continue;
		turn.is_owed = _is_within(list, table, party, turn.share);
		if (turn.is_owed || !_is_under(admission.share, turn.share)) {
			*turn.listed += turn.count;
			APPEND(admission.turns, admission.count, turn);
		} else {
			APPEND(by_rank, by_rank_count, donor);
		}
	}
	_take(&admission, true);
	is_covered = admission.need <= 0;
	_take(&admission, false);

	for (size_t i = 0; i < admission.count; i++)
		if ((admission.turns[i].donor->is_admitted =
			     admission.turns[i].is_taken))
			_shift(&admission.turns[i], admission.turns[i].count);
	for (size_t i = 0; is_covered && (i < by_rank_count); i++)
		by_rank[i]->is_admitted = false;
	free(by_rank);
	free(admission.turns);
}
