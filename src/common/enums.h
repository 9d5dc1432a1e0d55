/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Phases, process states, causes and hooks, under the names that users see. */
#ifndef RELEASABLE_ENUMS_H
#define RELEASABLE_ENUMS_H

enum phase {
	PHASE_RUNNING,
	PHASE_PENDING,
	PHASE_HOLDING,
	PHASE_DRAINING,
	PHASE_RELEASED,
	PHASE_WAITING,
	PHASE_REACQUIRING,
	PHASE_ENDED,
	PHASE_COUNT
};

enum process_state {
	PROCESS_NOT_LAUNCHED,
	PROCESS_RUNNING,
	PROCESS_STOP_SENT,
	PROCESS_STOPPED,
	PROCESS_RESUME_SENT,
	PROCESS_KILL_SENT,
	PROCESS_GONE,
	PROCESS_UNKNOWN,
	PROCESS_COUNT
};

/* docs/formats.md says what each means. */
enum cause {
	CAUSE_NONE,
	CAUSE_PREEMPTED,
	CAUSE_RECLAIMED,
	CAUSE_OWNER,
	CAUSE_HEADROOM,
	CAUSE_CORES,
	CAUSE_OPERATOR,
	CAUSE_RECOVERED,
	CAUSE_SLICE, /* the last of the causes of a suspension */
	CAUSE_TOKENS,
	CAUSE_SERVER,
	CAUSE_HOOK,
	CAUSE_NODE,
	CAUSE_TIMEOUT,
	CAUSE_NO_VICTIMS,
	CAUSE_PROTECTED,
	CAUSE_CLAIMED,
	CAUSE_RESOURCES,
	CAUSE_BACKOFF,
	CAUSE_QUIESCED,
	CAUSE_INVARIANT,
	CAUSE_RESERVATION,
	CAUSE_LIMIT,
	CAUSE_BOOT,
	CAUSE_NO_SERVER,
	CAUSE_OWNED,
	CAUSE_MEMORY,
	CAUSE_COUNT
};

enum hook {
	HOOK_PRE_SUSPEND,
	HOOK_POST_RESUME,
	HOOK_POST_SUSPEND,
	HOOK_PRE_RESUME,
	HOOK_POST_CANCEL,
	HOOK_COUNT_PROGRAM,
	HOOK_COUNT
};

/*
 * What has become of a frozen job's memory. The step report has these numbers,
 * so only ever add to them.
 */
enum swap {
	SWAP_NOT_ASKED,
	SWAP_UNDER_WAY,
	SWAP_DONE,
	FIRST_SWAP_FAILURE,
	SWAP_NO_CGROUP = FIRST_SWAP_FAILURE, /* no cgroup v2 freezes the job */
	SWAP_NO_SWAP, /* none, or only zram, which is memory itself */
	SWAP_TOO_LITTLE,
	SWAP_PINNED, /* too much would not leave */
	SWAP_FAILED,
	SWAP_NO_WRAPPER, /* the controller's own finding, as is the next */
	SWAP_TIMED_OUT,
	SWAP_COUNT
};

extern const char *const phase_names[PHASE_COUNT];
extern const char *const process_names[PROCESS_COUNT];
extern const char *const cause_names[CAUSE_COUNT]; /* NULL for CAUSE_NONE */
extern const char *const hook_names[HOOK_COUNT];
extern const char *const swap_names[SWAP_COUNT]; /* only of the failures */

/* For RELEASABLE_CAUSE. A solver must let go alike, whoever takes its tokens.
 */
extern const char *cause_name_for_hooks(enum cause why);

#endif
