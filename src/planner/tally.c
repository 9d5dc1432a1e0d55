/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "planner/samples.h"
#include "planner/use_chart.h"

#define MOST_NAMED 20
#define HOUR 3.6e6

/* So many preemptions with no job done are a bug, and must not hang a sweep. */
#define ENDLESS (10000 + (10 * model.allocated_count))

struct some_jobs {
	size_t count;
	uint32_t first[MOST_NAMED];
};

struct gauge {
	int64_t tokens;
	int64_t peak;
};

static struct {
	size_t jobs;
	struct some_jobs unfinished, over_pool, over_nodes;
	struct samples urgent_waits;
	struct samples
		delays[2]; /* of the other jobs, without tokens and with */
	struct samples *waits; /* by account */
	double *token_time; /* by account, then by TRES */
	struct samples traced_waits, modeled_waits, start_errors;
	struct gauge *working, *allocated; /* by TRES */
	double lost_core_time;
	size_t preemptions, preemptions_at_last_end;
	msec_t length;
} tally;

extern void tally_set_up(void)
{
	tally.waits = mem_zeroed(model.account_count, sizeof(*tally.waits));
	tally.token_time = mem_zeroed(model.account_count * model.tres_count,
				      sizeof(double));
	tally.working = mem_zeroed(model.tres_count, sizeof(struct gauge));
	tally.allocated = mem_zeroed(model.tres_count, sizeof(struct gauge));
	use_chart_set_up();
}

static void _move(struct gauge *gauges, const struct job *job, int sign)
{
	FOR_EACH(want, job->kind->wants, job->kind->want_count) {
		struct gauge *gauge = &gauges[want->tres - model.tres];

		gauge->tokens += sign * want->count;
		gauge->peak = max64(gauge->peak, gauge->tokens);
	}
}

extern void tally_allocation(const struct job *job, int sign)
{
	_move(tally.allocated, job, sign);
}

extern void tally_work_begins(const struct job *job)
{
	_move(tally.working, job, 1);
}

extern void tally_work_ends(const struct job *job)
{
	_move(tally.working, job, -1);
	use_chart_add(job, job->changed_at - TIME_ZERO, model.now - TIME_ZERO);
	tally.length = model.now - TIME_ZERO;
}

extern void tally_preemption(void)
{
	if (++tally.preemptions - tally.preemptions_at_last_end < ENDLESS)
		return;
	fprintf(stderr,
		"%.0f s into the trace, jobs suspend each other in turn\n",
		(model.now - TIME_ZERO) / 1e3);
	exit(1);
}

extern void tally_lost_work(const struct job *job)
{
	tally.lost_core_time += (double) job->time_run * job->input.cpus;
}

static void _note(struct some_jobs *jobs, const struct job *job)
{
	if (jobs->count < MOST_NAMED)
		jobs->first[jobs->count] = job->id - 1;
	jobs->count++;
}

extern void tally_job(const struct job *job, bool is_done)
{
	const struct job_input *input = &job->input;
	msec_t submit = TIME_ZERO + input->submit;
	msec_t wait =
		(job->first_ran_at ? job->first_ran_at : model.now) - submit;

	tally.jobs++;
	tally.preemptions_at_last_end = tally.preemptions;
	if (!is_done)
		_note(&tally.unfinished, job);
	if (job->tier > 1)
		samples_add(&tally.urgent_waits, wait);
	else
		samples_add(&tally.delays[!!job->kind->want_count],
			    model.now - submit - job->time_run);
	samples_add(&tally.waits[input->account], wait);
	FOR_EACH(want, job->kind->wants, job->kind->want_count)
		tally.token_time[(input->account * model.tres_count) +
				 (want->tres - model.tres)] +=
			(double) job->time_run * want->count;
	if (model.settings.compares_starts && (input->traced_wait >= 0)) {
		samples_add(&tally.traced_waits, input->traced_wait);
		samples_add(&tally.modeled_waits, wait);
		samples_add(&tally.start_errors,
			    llabs(wait - input->traced_wait));
	}
}

extern void tally_left_out(const struct job *job, bool lacks_tokens)
{
	_note(lacks_tokens ? &tally.over_pool : &tally.over_nodes, job);
}

static void _print_jobs(const char *name, const struct some_jobs *jobs)
{
	printf("\"%s\":{\"count\":%zu,\"first\":[", name, jobs->count);
	for (size_t i = 0; (i < jobs->count) && (i < MOST_NAMED); i++)
		printf("%s%" PRIu32, i ? "," : "", jobs->first[i]);
	printf("]},");
}

static void _print_accounts(void)
{
	const double *time = tally.token_time;

	printf("\"accounts\":[");
	for (size_t i = 0; i < model.account_count; i++) {
		printf("%s{", i ? "," : "");
		samples_print("waits", &tally.waits[i]);
		printf("\"token_hours\":[");
		for (size_t j = 0; j < model.tres_count; j++)
			printf("%s%.6f", j ? "," : "", *time++ / HOUR);
		printf("]}");
	}
	printf("],");
}

extern void tally_print(void)
{
	printf("{\"jobs\":%zu,\"preemptions\":%zu,\"length\":%.3f,"
	       "\"lost_core_hours\":%.3f,\"violations\":%" PRId64 ",",
	       tally.jobs, tally.preemptions, tally.length / 1e3,
	       tally.lost_core_time / HOUR, model.ledger.violations);
	_print_jobs("unfinished", &tally.unfinished);
	_print_jobs("over_pool", &tally.over_pool);
	_print_jobs("over_nodes", &tally.over_nodes);
	samples_print("urgent_waits", &tally.urgent_waits);
	samples_print("delays", &tally.delays[!!tally.delays[1].count]);
	samples_print("traced_waits", &tally.traced_waits);
	samples_print("modeled_waits", &tally.modeled_waits);
	samples_print("start_errors", &tally.start_errors);
	_print_accounts();
	use_chart_print(tally.length);
	printf("\"peaks\":[");
	for (size_t i = 0; i < model.tres_count; i++)
		printf("%s{\"working\":%" PRId64 ",\"allocated\":%" PRId64 "}",
		       i ? "," : "", tally.working[i].peak,
		       tally.allocated[i].peak);
	printf("]}\n");
}
