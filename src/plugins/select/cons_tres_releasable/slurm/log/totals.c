/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/totals.h"

static const msec_t bounds[] = { 500,	1000,  2500,   5000,  10000,
				 30000, 60000, 120000, 300000 };

static struct {
	int64_t rollbacks[CAUSE_COUNT];
	int64_t hook_failures[HOOK_COUNT];
	int64_t handovers;
	int64_t within[LENGTH(bounds)];
	msec_t time_held;
} totals;

extern void totals_add_event(const struct effect *event,
			     const struct holder *holder)
{
	totals.rollbacks[event->cause] += event->event == EVENT_ROLLBACK;
	if ((event->event != EVENT_LAUNCH) || !holder->saved.victim_count)
		return;
	totals.handovers++;
	totals.time_held += event->duration;
	for (size_t i = 0; i < LENGTH(bounds); i++)
		totals.within[i] += event->duration <= bounds[i];
}

extern void totals_add_hook_failure(enum hook hook)
{
	totals.hook_failures[hook]++;
}

static void _add_counts(struct text *json, const char *const *names,
			const int64_t *counts, size_t count)
{
	const char *separator = "";

	text_add(json, "{");
	for (size_t i = 0; i < count; i++) {
		if (!counts[i])
			continue;
		text_add(json, "%s\"%s\":%" PRId64, separator, names[i],
			 counts[i]);
		separator = ",";
	}
	text_add(json, "}");
}

extern void totals_format(struct text *json)
{
	text_add(json,
		 "{\"handovers\":%" PRId64 ",\"broken_invariants\":%" PRId64
		 ",\"rollbacks\":",
		 totals.handovers, ledger.violations);
	_add_counts(json, cause_names, totals.rollbacks, CAUSE_COUNT);
	text_add(json, ",\"hook_failures\":");
	_add_counts(json, hook_names, totals.hook_failures, HOOK_COUNT);
	text_add(json, ",\"handover_seconds\":{\"buckets\":[");
	for (size_t i = 0; i < LENGTH(bounds); i++)
		text_add(json, "%s[%g,%" PRId64 "]", i ? "," : "",
			 bounds[i] / 1000.0, totals.within[i]);
	text_add(json, "],\"sum\":%.3f,\"count\":%" PRId64 "}}",
		 totals.time_held / 1000.0, totals.handovers);
}
