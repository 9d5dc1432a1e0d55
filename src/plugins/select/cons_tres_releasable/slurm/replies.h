/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How other threads reach the worker: they wake it, and leave it replies. */
#ifndef RELEASABLE_REPLIES_H
#define RELEASABLE_REPLIES_H

#include "common/util.h"
#include "core/state/holder.h"
#include "core/state/server_answer.h"

/* Only a thread that holds Slurm's locks can look a node up. */
struct memory_reports {
	struct memory_report {
		char *node;
		enum swap swap;
		int64_t resident;
	} *items;
	size_t count;
	bool were_asked_for;
};

struct reply {
	enum {
		REPLY_FROM_STEPS,
		REPLY_FROM_NODE,
		REPLY_FROM_HOOK,
		REPLY_FROM_SERVER
	} kind;
	uint32_t job_id;
	uint32_t request_id;
	unsigned seen;

	/* The worker takes these over. */
	struct hook_task *hook;
	struct server_answer answer;
	struct pid_list pids;
	struct memory_reports memory;
};

/* Before the worker starts. */
extern bool replies_open(void);

extern void replies_post(struct reply reply);

/* Makes sure of a pass at `moment` or before. */
extern void replies_wake_worker(msec_t moment);

/* The rest is for the worker. free() the result. */
extern struct reply *replies_take(size_t *count);

/* Drops the wakes so far, unless a reply is waiting. */
extern void replies_set_next_pass(msec_t moment);

/* Sleeps for `limit` at most. Returns whether a pass is due. */
extern bool replies_wait(msec_t limit);

#endif
