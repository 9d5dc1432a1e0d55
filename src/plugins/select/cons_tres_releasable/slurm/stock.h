/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry points of Slurm's cons_tres, as Makefile.am renames them. */
#ifndef RELEASABLE_STOCK_H
#define RELEASABLE_STOCK_H

#include "slurm/plugin_state.h"

extern int stock_init(void);
extern fini_result_t stock_fini(void);
extern int stock_node_init(void);
extern int stock_reconfigure(void);

extern int stock_job_test(job_record_t *job, bitstr_t *nodes,
			  uint32_t min_nodes, uint32_t max_nodes,
			  uint32_t req_nodes, uint16_t mode, list_t *candidates,
			  list_t **preemptees, resv_exc_t *excluded,
			  will_run_data_t *will_run);
extern int stock_job_begin(job_record_t *job);
extern int stock_nodeinfo_set(job_record_t *job);
extern int stock_nodeinfo_set_all(void);
extern int stock_job_resized(job_record_t *job, node_record_t *node);
extern int stock_job_fini(job_record_t *job);
extern int stock_job_suspend(job_record_t *job, bool indefinite);
extern int stock_job_resume(job_record_t *job, bool indefinite);

/* What cons_tres calls in place of core_array_or(). */
extern void stock_core_array_or(bitstr_t **cores, bitstr_t **more);

#endif
