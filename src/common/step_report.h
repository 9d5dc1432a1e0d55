/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the proctrack wrapper tells the controller. docs/formats.md has the
 * format.
 *
 * A plugin cannot add an RPC, so the report follows a step's process ids.
 * Slurm also signals and accounts for all of that list. Each word of a report
 * is therefore a positive number that is too large to be a process id.
 */
#ifndef RELEASABLE_STEP_REPORT_H
#define RELEASABLE_STEP_REPORT_H

#include "common/config.h"

#define STEP_REPORT_VERSION 1
#define STEP_REPORT_MAX_FAILURES 4
#define STEP_REPORT_MAX_PROBLEM 255
#define STEP_REPORT_MAX_WORDS 1024

/*
 * The one message the other way: no real signal has this number. Sent to a
 * stepmgr's extern step, it keeps the job from creating steps for that long.
 */
#define SIGNAL_BAR_STEPS 900
#define BAR_STEPS_TIME SECONDS(5)

enum step_report_flag {
	/* The job's PreSuspend has failed on this node, in whichever step. */
	NODE_PRE_SUSPEND_FAILED = 1 << 0,
	/* The node has never had a usable releasable.conf. */
	NODE_HAS_NO_CONFIG = 1 << 1,
};

struct node_hook_failure {
	enum hook hook;
	uint32_t serial; /* tells one run from the next */
	int status; /* 0 if it did not exit; `problem` then says why */
	msec_t duration;
	char tres[RESOURCE_MAX_NAME + 1];
	char problem[STEP_REPORT_MAX_PROBLEM + 1];
};

struct step_report {
	unsigned flags;
	struct node_hook_failure failures[STEP_REPORT_MAX_FAILURES];
	size_t failure_count;
	enum swap swap;
	uint32_t resident; /* MB that the whole job has left here, rounded up */
};

/* Returns how many words it wrote: none if there is nothing to report. */
extern size_t step_report_encode(const struct step_report *report,
				 uint32_t words[STEP_REPORT_MAX_WORDS]);

/*
 * Reads a step's list, and returns how many of its words are process ids. False
 * in `is_readable` if the report is of a later version, and so left empty.
 */
extern size_t step_report_decode(const uint32_t *words, size_t count,
				 struct step_report *report, bool *is_readable);

#endif
