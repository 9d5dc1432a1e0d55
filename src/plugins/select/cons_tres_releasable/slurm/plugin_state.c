/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/plugin_state.h"

struct ledger ledger;
bool ledger_is_ready;

extern void ledger_enter(void)
{
	ledger_set_time(&ledger, clock_now());
}

extern bool is_in_control(void)
{
	return !slurmctld_config.shutdown_time &&
	       slurmctld_config.thread_id_save;
}
