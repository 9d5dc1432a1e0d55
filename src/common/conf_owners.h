/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The value of Owners, such as crash:60,nvh:30%. */
#ifndef RELEASABLE_CONF_OWNERS_H
#define RELEASABLE_CONF_OWNERS_H

#include "common/conf_syntax.h"
#include "common/util.h"

struct owner {
	char *account; /* in lower case, as Slurm has it */
	int64_t amount;
	bool is_percent;
};

struct owner_list {
	struct owner *items; /* by account */
	size_t count;
};

/* Replaces `owners`; an empty value leaves none. */
extern bool conf_owners(const struct conf_pair *pair, struct owner_list *owners,
			struct conf_error *error);

extern struct owner_list owner_list_copy(struct owner_list owners);
extern void owner_list_free(struct owner_list *owners);

extern bool owner_list_equals(struct owner_list a, struct owner_list b);

#endif
