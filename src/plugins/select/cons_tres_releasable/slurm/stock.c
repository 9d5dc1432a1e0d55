/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/stock.h"

#include "src/common/core_array.h"

/*
 * Under preempt/qos with OverSubscribe=YES, cons_tres adds up rows that have
 * never had a job, and so have no cores. That crashes slurmctld.
 */
extern void stock_core_array_or(bitstr_t **cores, bitstr_t **more)
{
	if (more)
		core_array_or(cores, more);
}
