/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/use_chart.h"

#include <stdio.h>

#define STEPS 400

static struct line {
	double token_time[STEPS];
} *lines; /* by TRES, then by series */
static size_t series_count;
static msec_t step;

extern void use_chart_set_up(void)
{
	FOR_EACH(account, model.accounts, model.account_count)
		series_count = max64(series_count, account->series + 1);
	lines = mem_zeroed(model.tres_count * series_count, sizeof(*lines));
	step = model.settings.step;
}

/* Nobody knows beforehand how long the queue will take to drain. */
static void _double_step(void)
{
	FOR_EACH(line, lines, model.tres_count * series_count) {
		double *time = line->token_time;

		for (size_t i = 0; i < STEPS; i++)
			time[i] = (2 * i < STEPS) ?
					  (time[2 * i] + time[(2 * i) + 1]) :
					  0;
	}
	step *= 2;
}

extern void use_chart_add(const struct job *job, msec_t from, msec_t until)
{
	size_t series = model.accounts[job->input.account].series;

	while (until > STEPS * step)
		_double_step();
	FOR_EACH(want, job->kind->wants, job->kind->want_count) {
		struct line *line =
			&lines[((want->tres - model.tres) * series_count) +
			       series];

		for (msec_t i = from / step; i * step < until; i++)
			line->token_time[i] += (double) want->count *
					       (min64(until, (i + 1) * step) -
						max64(from, i * step));
	}
}

extern void use_chart_print(msec_t length)
{
	printf("\"step\":%.0f,\"use\":[", step / 1e3);
	FOR_EACH(line, lines, model.tres_count * series_count) {
		printf("%s[", (line == lines) ? "" : ",");
		for (msec_t i = 0; i * step < length; i++)
			printf("%s%.2f", i ? "," : "",
			       line->token_time[i] / step);
		printf("]");
	}
	printf("],");
}
