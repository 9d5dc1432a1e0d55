/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The record in a job's SystemComment. docs/formats.md has the format. */
#ifndef RELEASABLE_RECORD_H
#define RELEASABLE_RECORD_H

#include "common/config.h"

#define RECORD_VERSION 1
#define RECORD_MAX_RESOURCES 16
#define RECORD_MAX_VICTIMS 16
#define RECORD_MAX_NOTE 512
#define RECORD_MAX_NODES 8
#define RECORD_MAX_NODE_NAME 128

enum record_flag {
	FLAG_UNLAUNCHED = 1 << 0, /* allocated, but never launched */
	FLAG_CORELESS = 1 << 1, /* scontrol suspend gave its cores away */
	FLAG_LET_GO = 1 << 2, /* the license server has shown its tokens free */
	FLAG_HELD = 1 << 3, /* its priority was 0 before it was suspended */
	FLAG_LENT = 1 << 4, /* it ended while it was not charged */
	FLAG_CLEANUP = 1 << 5, /* PostCancel is due */
	FLAG_UNSURE = 1 << 6, /* a resume may still be on its way to a node */
	FLAG_STOPPED = 1 << 7, /* its nodes have confirmed the stop */
	FLAG_MATCHED = 1 << 8, /* the Server has shown checkouts of it */
	FLAG_SWAP = 1 << 9, /* its nodes are to move its memory to swap */
	FLAG_NEEDS_MEMORY = 1 << 10, /* it was placed on other jobs' memory */
};

/* What the ledger knows of a job that Slurm does not, and must save. */
struct saved_state {
	enum phase phase;
	enum process_state process;
	enum cause cause; /* why it is in this phase */
	enum cause why; /* why it was last suspended */
	uint32_t other; /* the job that it was last suspended for */
	uint32_t victims[RECORD_MAX_VICTIMS];
	size_t victim_count;
	msec_t since;
	uint32_t suspends;
	uint32_t rollbacks;
	msec_t retry_at;
	msec_t spared_until; /* since a handover of its tokens failed */
	msec_t owed_since; /* jobs that start from then on may be borrowers */
	unsigned flags;
	enum swap swap; /* why its memory, or its victims', cannot be lent */
	uint32_t swapped; /* MB that it has given up on all its nodes */
	char note[RECORD_MAX_NOTE + 1];
};

struct record {
	struct saved_state saved;
	struct {
		char tres[RESOURCE_MAX_NAME + 1];
		int64_t count;
	} tokens[RECORD_MAX_RESOURCES];
	size_t token_count;
	bool has_process; /* not in a pending job's, or an early one */
	char nodes[RECORD_MAX_NODES]
		  [RECORD_MAX_NODE_NAME + 1]; /* silent ones */
	size_t node_count;
};

enum record_result { RECORD_ABSENT, RECORD_FOUND, RECORD_DAMAGED };

/* `comment` may be NULL. `record` is all zero unless one is found. */
extern enum record_result record_parse(const char *comment,
				       struct record *record);

/*
 * `comment` with its record replaced by `record`, or removed if that is NULL.
 * Returns NULL for no text at all; free() the rest.
 */
extern char *record_replace(const char *comment, const struct record *record);

/* A cheap test for the record of a job that is pending for `cause`. */
extern bool record_is_pending(const char *comment, enum cause cause);
extern bool record_is_present(const char *comment);

/* Adds to the resource's count. Fails when the record is full. */
extern bool record_add_tokens(struct record *record, const char *tres,
			      int64_t count);
extern int64_t record_tokens(const struct record *record, const char *tres);

/* Does nothing if the record has the node, or has no room for it. */
extern void record_add_node(struct record *record, const char *name);

/* Moves its times to another clock. */
extern void record_shift_times(struct record *record, msec_t shift);

#endif
