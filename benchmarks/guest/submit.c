/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asks for allocations through Slurm's API, where a command for each would take
 * minutes. Each line of input is PARTITION MEGABYTES LICENSES GRES NODE
 * ACCOUNT, with "-" for none. A job that names a node must start at once.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <slurm/slurm.h>

#define THREE_DAYS (3 * 24 * 60)

static char *_unless_dash(char *word)
{
	return strcmp(word, "-") ? word : NULL;
}

int main(void)
{
	char partition[64], licenses[64], gres[64], node[64], account[64];
	unsigned megabytes;

	slurm_init(NULL);
	while (scanf("%63s %u %63s %63s %63s %63s", partition, &megabytes,
		     licenses, gres, node, account) == 6) {
		resource_allocation_response_msg_t *answer;
		job_desc_msg_t job;

		slurm_init_job_desc_msg(&job);
		job.name = job.partition = partition;
		job.pn_min_memory = megabytes;
		job.licenses = _unless_dash(licenses);
		job.tres_per_node = _unless_dash(gres);
		job.req_nodes = _unless_dash(node);
		job.account = _unless_dash(account);
		job.immediate = job.req_nodes != NULL;
		job.min_nodes = job.min_cpus = 1;
		job.time_limit = THREE_DAYS;
		job.work_dir = "/tmp";
		if (slurm_allocate_resources(&job, &answer)) {
			slurm_perror(partition);
			return EXIT_FAILURE;
		}
		slurm_free_resource_allocation_response_msg(answer);
	}
	return EXIT_SUCCESS;
}
