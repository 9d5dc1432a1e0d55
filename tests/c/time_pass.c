/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For scripts/benchmark: the time of one pass of core/ in which victims wait.
 *
 * Usage: time_pass VICTIMS. It prints the median, in milliseconds.
 */
#include <stdio.h>
#include <stdlib.h>

#include "core/handover/answers.h"
#include "core/handover/pass.h"
#include "small_ledger.h"
#include "stopwatch.h"

#define PASSES 2001

/*
 * One token is free. That would do for any victim but the first, which needs
 * two and could not suspend the others, so each has to count the claims ahead.
 */
static void _make_victims_wait(int count)
{
	ledger_set_up(count + 1);
	for (int id = 1; id <= count; id++)
		suspend_job(start_job(id, (id == 1) ? 3 : (id % 3),
				      (id == 1) ? 2 : 1));
	start_job(count + 1, 9, count);
	for (int id = 1; id <= count; id++) {
		struct holder *victim = ledger_find(&ledger, id);
		struct holder_info info = victim->info;

		info.priority_is_zero = info.is_suspendable = false;
		answers_from_slurm(&ledger, victim, &info);
	}
}

int main(int argc, char **argv)
{
	static double times[PASSES];
	int count = (argc == 2) ? atoi(argv[1]) : 0;

	if (count < 1) {
		fprintf(stderr, "usage: %s VICTIMS\n", argv[0]);
		return 2;
	}
	_make_victims_wait(count);
	for (int i = 0; i < PASSES; i++) {
		double began = stopwatch_now();

		pass_run(&ledger);
		times[i] = stopwatch_now() - began;
		take_effects(EFFECT_EVENT);
	}
	for (int id = 1; id <= count; id++) {
		if (ledger_find(&ledger, id)->saved.phase != PHASE_WAITING) {
			fprintf(stderr, "job %d is not waiting\n", id);
			return 1;
		}
	}

	printf("%.6f\n", stopwatch_median(times, PASSES));
	return 0;
}
