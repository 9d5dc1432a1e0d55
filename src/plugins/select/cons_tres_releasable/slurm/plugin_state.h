/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What every file of the controller's plugin shares. */
#ifndef RELEASABLE_PLUGIN_STATE_H
#define RELEASABLE_PLUGIN_STATE_H

#include "common/compat.h"

#include "src/common/assoc_mgr.h"
#include "src/interfaces/accounting_storage.h"
#include "src/interfaces/preempt.h"
#include "src/interfaces/select.h"
#include "src/plugins/select/cons_tres/select_cons_tres.h"
#include "src/slurmctld/agent.h"
#include "src/slurmctld/gang.h"
#include "src/slurmctld/job_scheduler.h"
#include "src/slurmctld/licenses.h"
#include "src/slurmctld/locks.h"
#include "src/slurmctld/ping_nodes.h"
#include "src/slurmctld/reservation.h"
#include "src/slurmctld/slurmctld.h"
#include "src/slurmctld/state_save.h"
#include "src/stepmgr/srun_comm.h"
#include "src/stepmgr/stepmgr.h"

#include "core/state/ledger.h"
#include "slurm/clock.h"

/* Client commands load the plugin too, and have none of these. */
extern list_t *cluster_license_list;
#pragma weak accounting_enforce
#pragma weak acct_db_conn
#pragma weak assoc_mgr_assoc_list
#pragma weak assoc_mgr_qos_list
#pragma weak assoc_mgr_res_list
#pragma weak assoc_mgr_tres_array
#pragma weak cloud_dns
#pragma weak cluster_license_list
#pragma weak g_tres_count
#pragma weak last_job_update
#pragma weak last_license_update
#pragma weak resv_list
#pragma weak slurmctld_tres_cnt
#pragma weak up_node_bitmap

/* Slurm's job write lock guards both. */
extern struct ledger ledger;
extern bool ledger_is_ready;

/* Every callback that uses the ledger starts so, and ends in ledger_leave(). */
extern void ledger_enter(void);

/* False on a standby controller, and from the start of a shutdown. */
extern bool is_in_control(void);

#endif
