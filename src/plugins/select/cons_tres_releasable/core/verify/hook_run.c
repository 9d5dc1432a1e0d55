/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/hook_run.h"

#include <stdio.h>
#include <string.h>

#define LONGEST_COUNT SECONDS(30)
#define COUNT_STAYS_TRUE SECONDS(2)

extern void hook_run_fail(struct ledger *ledger, struct hook_run *hook_run)
{
	bool is_count = hook_run->hook == HOOK_COUNT_PROGRAM;

	hook_run->status = RUN_FAILED;
	hook_run->retry_at =
		ledger->now +
		(is_count ?
			 backoff(250, hook_run->failures, SECONDS(2)) :
			 backoff(SECONDS(1), hook_run->failures, SECONDS(5)));
	hook_run->failures++;
	ledger_wake(ledger, hook_run->retry_at);
}

static void _start(struct ledger *ledger, struct holder *holder, enum hook hook,
		   msec_t deadline)
{
	struct hook_run *hook_run = &holder->hook_run;
	msec_t limit = max64(deadline - ledger->now, SECONDS(1));

	*hook_run = (struct hook_run){
		.status = RUN_BUSY,
		.hook = hook,
		.request_id = ledger_new_request_id(ledger),
		.failures = (hook_run->hook == hook) ? hook_run->failures : 0,
		.started_at = ledger->now,
	};
	if (hook == HOOK_COUNT_PROGRAM)
		limit = min64(limit, LONGEST_COUNT);

	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct resource *resource =
			holder_hook_source(holder, i, hook);
		struct effect run = {
			.kind = EFFECT_RUN_HOOK,

			.request_id = hook_run->request_id,
			.hook = hook,
			.resource = resource,
			.count = holder_resource_count(holder, i),
			.duration = min64(limit, resource->hook_timeout),
		};

		if (run.count && resource->hooks[hook]) {
			ledger_push(ledger, holder, run);
			hook_run->unfinished++;
		}
	}
}

extern enum run_status hook_run_advance(struct ledger *ledger,
					struct holder *holder, enum hook hook,
					msec_t deadline)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->hook == HOOK_COUNT_PROGRAM) && (hook != hook_run->hook))
		hook_run_forget(holder);
	if (hook_run->status == RUN_BUSY)
		return RUN_BUSY;
	if (!holder->settings.has_hook[hook])
		return RUN_PASSED;

	if (hook_run->hook == hook) {
		if (hook_run->status == RUN_PASSED)
			return RUN_PASSED;
		if ((hook_run->status == RUN_FAILED) &&
		    !ledger_is_due(ledger, hook_run->retry_at))
			return RUN_FAILED;
	}
	_start(ledger, holder, hook, deadline);
	return RUN_BUSY;
}

static void _keep_note(struct ledger *ledger, struct holder *holder,
		       const char *note)
{
	char *kept = holder->saved.note;
	size_t length = strlen(kept);

	if (strstr(kept, note))
		return;
	if (length && (length < RECORD_MAX_NOTE))
		kept[length++] = ' ';
	snprintf(kept + length, sizeof(holder->saved.note) - length, "%s",
		 note);
	ledger_do(ledger, EFFECT_SAVE, holder);
}

static bool _is_forgiven(enum hook hook, const struct hook_result *result)
{
	if (!result->resource->proceed)
		return false;
	/* PreResume's exit status is a veto, not a failure. */
	return (hook == HOOK_POST_SUSPEND) ||
	       ((hook == HOOK_PRE_RESUME) && (result->outcome == HOOK_BROKE));
}

extern bool hook_run_ended(struct ledger *ledger, struct holder *holder,
			   const struct hook_result *result)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->status != RUN_BUSY) ||
	    (hook_run->request_id != result->request_id))
		return false;
	ASSERT(hook_run->unfinished);

	if (hook_run->hook == HOOK_POST_SUSPEND)
		_keep_note(ledger, holder, result->note);
	if (result->outcome != HOOK_SUCCEEDED)
		hook_run->failed |= !_is_forgiven(hook_run->hook, result);

	if (--hook_run->unfinished)
		return true;
	if (hook_run->outdated) {
		hook_run->status = RUN_IDLE;
	} else if (hook_run->failed) {
		hook_run_fail(ledger, hook_run);
	} else {
		hook_run->status = RUN_PASSED;
		hook_run->retry_at = ledger->now + COUNT_STAYS_TRUE;
	}
	return true;
}

extern void hook_run_forget(struct holder *holder)
{
	struct hook_run *hook_run = &holder->hook_run;

	if ((hook_run->status == RUN_BUSY) &&
	    (hook_run->hook != HOOK_COUNT_PROGRAM))
		hook_run->outdated = true;
	else
		*hook_run = (struct hook_run){ 0 };
}
