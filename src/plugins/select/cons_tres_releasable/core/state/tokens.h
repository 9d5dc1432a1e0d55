/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Counts of tokens, as Slurm has them. */
#ifndef RELEASABLE_TOKENS_H
#define RELEASABLE_TOKENS_H

#include "common/config.h"

#define ANY_NODE (-1)
#define AT_SERVER (INT32_MAX - 1)

/*
 * Tokens that can stand in for each other: a license, or one node's GRES.
 *
 * A resource with a Server has one more pool, whose `node` is AT_SERVER. Slurm
 * knows nothing of it. Its size is the server's, less outside use, and a job
 * has in it the greater of its request and its checkouts.
 *
 * The room under an accounting limit is counted as a pool too. Its `node` is
 * below ANY_NODE, and that and `type` only tell the limits apart.
 */
struct pool {
	const struct resource *resource;
	int32_t node;
	uint32_t type;
};

struct tokens {
	struct pool pool;
	int64_t count; /* that a job has, or asks for */
	int64_t total; /* the pool's size */
	int64_t free; /* by Slurm's count; negative if the pool has shrunk */
	int64_t outside; /* what Slurm takes off a remote license for that */
};

struct token_list {
	struct tokens *items; /* free() it */
	size_t count;
};

static inline bool pool_equals(struct pool a, struct pool b)
{
	return (a.resource == b.resource) && (a.node == b.node) &&
	       (a.type == b.type);
}

static inline struct pool pool_at_server(const struct resource *resource)
{
	return (struct pool) { resource, AT_SERVER, 0 };
}

static inline bool pool_is_at_server(struct pool pool)
{
	return pool.node == AT_SERVER;
}

static inline bool pool_is_limit(struct pool pool)
{
	return pool.node < ANY_NODE;
}

/* Adds to the pool's item if the list has one. */
extern void tokens_add(struct token_list *list, struct tokens tokens);

/* The count of a resource over all nodes, if `item` is its first; else 0. */
extern int64_t tokens_of_resource(const struct token_list *list, size_t item);

#endif
