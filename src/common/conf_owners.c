/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/conf_owners.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

static int _compare(const void *a, const void *b)
{
	return strcmp(((const struct owner *) a)->account,
		      ((const struct owner *) b)->account);
}

static bool _parse_owner(const char *item, struct owner_list *owners)
{
	size_t name_length = strcspn(item, ":"), digits;
	const char *amount = item + name_length + 1;
	struct owner owner;

	if (!name_length || !item[name_length])
		return false;
	digits = strcspn(amount, "%");
	owner.is_percent = amount[digits];
	if ((owner.is_percent && amount[digits + 1]) ||
	    !text_to_number(amount, digits, owner.is_percent ? 100 : INT32_MAX,
			    &owner.amount))
		return false;
	for (size_t i = 0; i < name_length; i++)
		if (!isgraph((unsigned char) item[i]))
			return false;

	owner.account = mem_zeroed(name_length + 1, 1);
	for (size_t i = 0; i < name_length; i++)
		owner.account[i] = tolower((unsigned char) item[i]);
	APPEND(owners->items, owners->count, owner);
	return true;
}

extern bool conf_owners(const struct conf_pair *pair, struct owner_list *owners,
			struct conf_error *error)
{
	char *copy = mem_copy_string(pair->value), *rest = *copy ? copy : NULL;
	bool ok = true;

	owner_list_free(owners);
	while (ok && rest) {
		const char *item = strsep(&rest, ",");

		ok = _parse_owner(item, owners) ||
		     conf_fail(error, pair->line,
			       "%s takes ACCOUNT:TOKENS or ACCOUNT:PERCENT%%, "
			       "with commas between, not \"%.40s\"",
			       pair->key, item);
	}
	free(copy);
	if (owners->count)
		qsort(owners->items, owners->count, sizeof(*owners->items),
		      _compare);
	for (size_t i = 1; ok && (i < owners->count); i++)
		if (!_compare(&owners->items[i - 1], &owners->items[i]))
			ok = conf_fail(error, pair->line,
				       "%s names \"%.40s\" twice", pair->key,
				       owners->items[i].account);
	return ok;
}

extern struct owner_list owner_list_copy(struct owner_list owners)
{
	struct owner_list copy = { 0 };

	for (size_t i = 0; i < owners.count; i++) {
		APPEND(copy.items, copy.count, owners.items[i]);
		copy.items[i].account =
			mem_copy_string(owners.items[i].account);
	}
	return copy;
}

extern void owner_list_free(struct owner_list *owners)
{
	for (size_t i = 0; i < owners->count; i++)
		free(owners->items[i].account);
	free(owners->items);
	*owners = (struct owner_list){ 0 };
}

extern bool owner_list_equals(struct owner_list a, struct owner_list b)
{
	for (size_t i = 0; (a.count == b.count) && (i < a.count); i++)
		if (_compare(&a.items[i], &b.items[i]) ||
		    (a.items[i].amount != b.items[i].amount) ||
		    (a.items[i].is_percent != b.items[i].is_percent))
			return false;
	return a.count == b.count;
}
