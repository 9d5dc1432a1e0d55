/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/enums.h"

#include <stdbool.h>

const char *const phase_names[PHASE_COUNT] = {
	[PHASE_RUNNING] = "RUNNING",	     [PHASE_PENDING] = "PENDING",
	[PHASE_HOLDING] = "HOLDING",	     [PHASE_DRAINING] = "DRAINING",
	[PHASE_RELEASED] = "RELEASED",	     [PHASE_WAITING] = "WAITING",
	[PHASE_REACQUIRING] = "REACQUIRING", [PHASE_ENDED] = "ENDED",
};

const char *const process_names[PROCESS_COUNT] = {
	[PROCESS_NOT_LAUNCHED] = "NOT_LAUNCHED",
	[PROCESS_RUNNING] = "RUNNING",
	[PROCESS_STOP_SENT] = "STOP_SENT",
	[PROCESS_STOPPED] = "STOPPED",
	[PROCESS_RESUME_SENT] = "RESUME_SENT",
	[PROCESS_KILL_SENT] = "KILL_SENT",
	[PROCESS_GONE] = "GONE",
	[PROCESS_UNKNOWN] = "UNKNOWN",
};

const char *const cause_names[CAUSE_COUNT] = {
	[CAUSE_PREEMPTED] = "preempted",
	[CAUSE_RECLAIMED] = "reclaimed",
	[CAUSE_CORES] = "cores",
	[CAUSE_OPERATOR] = "operator",
	[CAUSE_RECOVERED] = "recovered",
	[CAUSE_SLICE] = "slice",
	[CAUSE_TOKENS] = "tokens",
	[CAUSE_SERVER] = "server",
	[CAUSE_HOOK] = "hook",
	[CAUSE_NODE] = "node",
	[CAUSE_TIMEOUT] = "timeout",
	[CAUSE_NO_VICTIMS] = "no-victims",
	[CAUSE_PROTECTED] = "protected",
	[CAUSE_CLAIMED] = "claimed",
	[CAUSE_RESOURCES] = "resources",
	[CAUSE_BACKOFF] = "backoff",
	[CAUSE_QUIESCED] = "quiesced",
	[CAUSE_INVARIANT] = "invariant",
	[CAUSE_RESERVATION] = "reservation",
	[CAUSE_LIMIT] = "limit",
	[CAUSE_BOOT] = "boot",
	[CAUSE_NO_SERVER] = "no-server",
	[CAUSE_HEADROOM] = "headroom",
	[CAUSE_OWNER] = "owner",
	[CAUSE_OWNED] = "owned",
	[CAUSE_MEMORY] = "memory",
};

const char *const hook_names[HOOK_COUNT] = {
	[HOOK_PRE_SUSPEND] = "PreSuspend",
	[HOOK_POST_RESUME] = "PostResume",
	[HOOK_POST_SUSPEND] = "PostSuspend",
	[HOOK_PRE_RESUME] = "PreResume",
	[HOOK_POST_CANCEL] = "PostCancel",
	[HOOK_COUNT_PROGRAM] = "CountProgram",
};

const char *const swap_names[SWAP_COUNT] = {
	[SWAP_NO_CGROUP] = "no-cgroup-v2",
	[SWAP_NO_SWAP] = "no-swap",
	[SWAP_TOO_LITTLE] = "too-little-swap",
	[SWAP_PINNED] = "pinned",
	[SWAP_FAILED] = "failed",
	[SWAP_NO_WRAPPER] = "no-wrapper",
	[SWAP_TIMED_OUT] = "timeout",
};

extern const char *cause_name_for_hooks(enum cause why)
{
	bool is_taken = (why == CAUSE_RECLAIMED) || (why == CAUSE_HEADROOM) ||
			(why == CAUSE_OWNER);

	return cause_names[is_taken ? CAUSE_PREEMPTED : why];
}
