/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "report.h"

#include "lent_memory.h"

/* Never held while a hook runs: Slurm lists a step's processes at any time. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct step_report report;
static msec_t report_lifetime;
static msec_t changed_at;

extern void report_begin(msec_t lifetime)
{
	pthread_mutex_lock(&mutex);
	memset(&report, 0, sizeof(report));
	report_lifetime = lifetime;
	pthread_mutex_unlock(&mutex);
}

extern void report_add_flag(enum step_report_flag flag)
{
	pthread_mutex_lock(&mutex);
	report.flags |= flag;
	changed_at = node_now();
	pthread_mutex_unlock(&mutex);
}

extern void report_add_failure(enum hook hook, const char *tres,
			       const struct program_result *result)
{
	struct node_hook_failure failure = {
		.hook = hook,
		.status = result->exited ? result->status : 0,
		.duration = result->duration,
	};

	snprintf(failure.tres, sizeof(failure.tres), "%s", tres);
	snprintf(failure.problem, sizeof(failure.problem), "%s",
		 result->problem);
	pthread_mutex_lock(&mutex);
	changed_at = node_now();
	/* Two hooks can be refused within a millisecond. */
	failure.serial =
		(changed_at * STEP_REPORT_MAX_FAILURES) + report.failure_count;
	if (report.failure_count < STEP_REPORT_MAX_FAILURES)
		report.failures[report.failure_count++] = failure;
	pthread_mutex_unlock(&mutex);
}

extern void report_append_to(pid_t **pids, int *count)
{
	uint32_t words[STEP_REPORT_MAX_WORDS];
	struct step_report now = { 0 };
	size_t length;

	pthread_mutex_lock(&mutex);
	if (node_now() - changed_at < report_lifetime)
		now = report;
	pthread_mutex_unlock(&mutex);
	lent_memory_report(&now);

	/* Slurm and earlier controllers take any list for live processes. */
	length = (*count > 0) ? step_report_encode(&now, words) : 0;
	if (length)
		xrecalloc(*pids, *count + length, sizeof(**pids));
	for (size_t i = 0; i < length; i++)
		(*pids)[(*count)++] = words[i];
}
