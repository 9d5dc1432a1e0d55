/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * For scripts/benchmark: the time that core/ takes over a license server's
 * answer with two checkouts for each job. Four jobs share each node, two of
 * them of one user. The answer is read beforehand, as it is off Slurm's locks.
 *
 * Usage: time_match JOBS cold|warm. It prints the median, in milliseconds.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "core/verify/license_server.h"
#include "small_ledger.h"
#include "stopwatch.h"

#define ANSWERS 11
#define LARGER_THAN_CACHES (256 << 20)

/* As Slurm's own work does in the seconds between two answers. */
static void _empty_caches(void)
{
	static volatile char other_data[LARGER_THAN_CACHES];

	for (size_t i = 0; i < sizeof(other_data); i += 64)
		other_data[i]++;
}

static char *_start_jobs(int count)
{
	struct text text = { 0 };

	ledger_set_up_with("LicenseName=abaqus Server=1@flex", 2 * count);
	text_add(&text, "releasable_answer 1\nfeature abaqus %d 0 0\n",
		 2 * count);
	for (int id = 1; id <= count; id++) {
		struct place place = { .uid = (id / 2) % 200 };
		char host[16];

		snprintf(host, sizeof(host), "n%d", id / 4);
		APPEND(place.hosts, place.host_count, answer_host(host));
		holder_set_place(start_job(id, 0, 2), place);
		for (int i = 0; i < 2; i++)
			text_add(&text,
				 "checkout 1 %u u %s %d 1772352000 1772352060 "
				 "%d 1@flex\n",
				 place.uid, host, (2 * id) + i, (2 * id) + i);
	}
	text_add(&text, "end\n");
	return text.chars;
}

int main(int argc, char **argv)
{
	int count = (argc == 3) ? atoi(argv[1]) : 0;
	double times[ANSWERS];
	char *text;

	if (count < 1) {
		fprintf(stderr, "usage: %s JOBS cold|warm\n", argv[0]);
		return 2;
	}
	text = _start_jobs(count);
	for (int i = 0; i < ANSWERS; i++) {
		struct server_answer answer = answer_parse(text, 0);
		double began;

		pass_after(SECONDS(30));
		if (!strcmp(argv[2], "cold"))
			_empty_caches();
		began = stopwatch_now();
		license_server_answered(&ledger, &ledger.servers.servers[0],
					&answer, &(struct other_jobs){ 0 });
		times[i] = stopwatch_now() - began;
	}
	free(text);
	if (!server_answers(&ledger.servers.views[0]) ||
	    ledger.servers.views[0].outside) {
		fprintf(stderr, "not every checkout was matched\n");
		return 1;
	}
	printf("%.6f\n", stopwatch_median(times, ANSWERS));
	return 0;
}
