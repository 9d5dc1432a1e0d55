/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/shares.h"

#include <stdlib.h>
#include <string.h>

extern struct share_table *shares_find(const struct share_list *list,
				       const struct resource *resource)
{
	for (size_t i = 0; resource->owners.count && (i < list->table_count);
	     i++)
		if (list->tables[i].resource == resource)
			return &list->tables[i];
	return NULL;
}

static size_t _position(const struct share_list *list, const char *name)
{
	size_t low = 0, high = list->account_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(list->accounts[middle]->name, name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

extern struct account *shares_account(struct share_list *list, const char *name,
				      bool *is_new)
{
	size_t at = _position(list, name);
	struct account *account;

	*is_new = (at == list->account_count) ||
		  strcmp(list->accounts[at]->name, name);
	if (!*is_new)
		return list->accounts[at];
	account = mem_zeroed(1, sizeof(*account));
	account->name = mem_copy_string(name);
	account->owns = mem_zeroed(list->table_count, sizeof(*account->owns));
	APPEND(list->accounts, list->account_count, NULL);
	memmove(&list->accounts[at + 1], &list->accounts[at],
		(list->account_count - 1 - at) * sizeof(account));
	return list->accounts[at] = account;
}

static void _add_owners(struct share_list *list, size_t index)
{
	struct share_table *table = &list->tables[index];
	const struct owner_list *owners = &table->resource->owners;
	bool is_new;

	table->items = mem_zeroed(owners->count, sizeof(*table->items));
	for (size_t i = 0; i < owners->count; i++) {
		struct account *account =
			shares_account(list, owners->items[i].account, &is_new);

		table->items[i] =
			(struct share){ account, .parent = &table->whole };
		account->owns[index] = &table->items[i];
	}
	table->is_new = true;
}

extern void shares_init(struct share_list *list, const struct config *config)
{
	for (size_t i = 0; i < config->resource_count; i++)
		if (config->resources[i]->owners.count)
			APPEND(list->tables, list->table_count,
			       (struct share_table){
				       .resource = config->resources[i] });
	for (size_t i = 0; i < list->table_count; i++)
		_add_owners(list, i);
}

extern void shares_free(struct share_list *list)
{
	for (size_t i = 0; i < list->account_count; i++) {
		free(list->accounts[i]->name);
		free(list->accounts[i]->owns);
		free(list->accounts[i]);
	}
	for (size_t i = 0; i < list->table_count; i++)
		free(list->tables[i].items);
	free(list->accounts);
	free(list->tables);
}

extern void shares_describe(struct share_list *list, struct account *account,
			    const struct account *parent, bool exists)
{
	/* Two accounts that have changed places are described one after the
	 * other. */
	for (const struct account *above = parent; above; above = above->parent)
		if (above == account)
			parent = NULL;
	if ((account->parent == parent) && (account->exists == exists))
		return;
	account->parent = parent;
	account->exists = exists;
	list->tree_has_changed = true;
}

extern struct share *shares_of(const struct share_list *list,
			       struct share_table *table,
			       const struct account *account)
{
	size_t index = table - list->tables;

	for (; account; account = account->parent)
		if (account->exists && account->owns[index])
			return account->owns[index];
	return &table->whole;
}

static int64_t _size(const struct share *share)
{
	const struct share *parent = share->parent;

	if (!parent)
		return share->size;
	return share->nominal * _size(parent) /
	       max64(1, max64(parent->nominal, parent->nominal_below));
}

extern void shares_resize(struct share_list *list, struct share_table *table,
			  int64_t total, int64_t left)
{
	const struct owner_list *owners = &table->resource->owners;
	struct share *whole = &table->whole;

	ASSERT((left >= 0) && (left <= total) && (total <= INT32_MAX));
	if (!list->tree_has_changed && (whole->nominal == total) &&
	    (whole->size == left))
		return;
	table->is_new |= whole->size != left;
	*whole = (struct share){ .nominal = total, .size = left };
	for (size_t i = 0; i < owners->count; i++)
		table->items[i].nominal_below = table->items[i].size_below = 0;
	for (size_t i = 0; i < owners->count; i++) {
		const struct owner *owner = &owners->items[i];
		struct share *share = &table->items[i];
		struct share *parent =
			shares_of(list, table, share->account->parent);

		table->is_new |= share->parent != parent;
		share->parent = parent;
		share->nominal = owner->is_percent ?
					 (total * owner->amount / 100) :
					 owner->amount;
		share->nominal *= share->account->exists;
		parent->nominal_below += share->nominal;
	}
	for (size_t i = 0; i < owners->count; i++) {
		struct share *share = &table->items[i];
		int64_t size = _size(share);

		table->is_new |= share->size != size;
		share->size = size;
		share->parent->size_below += size;
	}
	list->counted_at = 0;
}

/* How many of `count` more pinned tokens do not fit in the share itself. */
static int64_t _overflow(const struct share *share, int64_t count)
{
	int64_t room =
		max64(0, share->size - share->size_below - share->pinned);

	return max64(0, count - room);
}

extern bool shares_would_pin_others(const struct share *share, int64_t count)
{
	for (; share; share = share->parent)
		count = _overflow(share, count);
	return count;
}

static void _add_use(struct share *share, int64_t count, bool is_pinned)
{
	for (int64_t pinned = is_pinned ? count : 0; share;
	     share = share->parent) {
		int64_t overflow = _overflow(share, pinned);

		share->used += count;
		share->pinned += pinned;
		pinned = overflow;
	}
}

extern void shares_count(struct share_list *list, struct holder *const *holders,
			 size_t count)
{
	for (size_t i = 0; i < list->table_count; i++) {
		struct share_table *table = &list->tables[i];

		table->whole.used = table->whole.pinned = 0;
		for (size_t j = 0; j < table->resource->owners.count; j++)
			table->items[j].used = table->items[j].pinned = 0;
	}
	for (size_t i = 0; i < count; i++) {
		const struct holder *holder = holders[i];

		if (!holder->charged || (holder->saved.phase == PHASE_ENDED))
			continue;
		for (size_t j = 0; j < holder->alloc_count; j++) {
			struct share_table *table = shares_find(
				list, holder->allocs[j].pool.resource);

			/* A reservation's tokens are nobody's to take back. */
			if (table)
				_add_use(shares_of(list, table,
						   holder->info.account),
					 holder_resource_count(holder, j),
					 holder_is_pinned(holder) &&
						 !holder->info
							  .license_reservation);
		}
	}
}
