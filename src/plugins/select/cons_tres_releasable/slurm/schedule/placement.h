/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has Slurm's own code place a job, under an overlay of the counts. */
#ifndef RELEASABLE_PLACEMENT_H
#define RELEASABLE_PLACEMENT_H

#include "slurm/schedule/pending_job.h"

/* The arguments of select_p_job_test(). */
struct job_test {
	job_record_t *job;
	bitstr_t *nodes;
	uint32_t min_nodes;
	uint32_t max_nodes;
	uint32_t req_nodes;
	uint16_t mode;
	list_t *candidates;
	list_t **preemptees;
	resv_exc_t *excluded;
	will_run_data_t *will_run;
};

struct placement {
	int rc;
	bool borrows; /* some victims' tokens were shown as free */
	enum cause refusal; /* if it failed, and tokens had a part in that */
};

/* For a job that asks for no tokens. */
extern int placement_plain(const struct job_test *test);

/* `licenses` is the verdict on the job's licenses alone. */
extern struct placement placement_try(const struct job_test *test,
				      struct pending_job *pending,
				      struct verdict licenses);

#endif
