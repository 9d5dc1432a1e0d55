/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Messages to nodes that Slurm's agent delivers, with no reply to us. */
#ifndef RELEASABLE_NODE_MESSAGES_H
#define RELEASABLE_NODE_MESSAGES_H

#include "slurm/plugin_state.h"

extern void node_messages_suspend_or_resume(job_record_t *job, bool suspend);

/* Has the nodes register, so that Slurm learns which jobs they really run. */
extern void node_messages_request_registration(bitstr_t *nodes);

/* An aborted step reports no end, which would finish a requeued job. */
extern void node_messages_abort_steps(uint32_t job_id, bitstr_t *nodes);

#endif
