/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/shutdown.h"

#include <unistd.h>

#define POLL_MICROSECONDS 20000

static int _is_completing(void *each, void *unused)
{
	const job_record_t *job = each;

	(void) unused;
	return IS_JOB_COMPLETING(job) != 0;
}

/* Pings of dead nodes alone are no reason to wait. */
static bool _agent_may_complete_a_job(void)
{
	slurmctld_lock_t locks = { .job = READ_LOCK };
	bool may;

	lock_slurmctld(locks);
	may = ledger.config.resource_count && get_agent_count() &&
	      list_find_first_ro(job_list, _is_completing, NULL);
	unlock_slurmctld(locks);
	return may;
}

extern void shutdown_wait_for_agents(void)
{
	/* scontrol reconfigure must get its answer within MessageTimeout. */
	msec_t until = clock_now() + (SECONDS(slurm_conf.msg_timeout) / 3);

	if (!slurmctld_config.shutdown_time ||
	    !(slurm_conf.preempt_mode & PREEMPT_MODE_GANG))
		return;
	while ((clock_now() < until) && _agent_may_complete_a_job())
		usleep(POLL_MICROSECONDS);
}
