/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Questions to one slurmd. They wait for its answer, so hold no lock. Each
 * returns 0 once there is an answer, and else SEEN_BUSY or SEEN_UNREACHABLE.
 */
#ifndef RELEASABLE_NODE_CALL_H
#define RELEASABLE_NODE_CALL_H

#include "common/step_report.h"
#include "slurm/plugin_state.h"

/* A step on one of its nodes. */
struct step_address {
	slurm_step_id_t step;
	char *node;
	uint16_t protocol_version;
};

struct listing {
	size_t processes;
	struct step_report report;
	bool is_readable;
};

/* A step that is absent has an empty listing. */
extern unsigned node_call_list(const struct step_address *to,
			       struct listing *listing);

/* The step's process ids; free() them. */
extern unsigned node_call_pids(const struct step_address *to, uint32_t **pids,
			       size_t *count);

extern unsigned node_call_signal(const struct step_address *to, uint16_t signal,
				 int *rc);

/* Asks a stepmgr which steps it has created. The caller frees `steps`. */
extern unsigned node_call_stepmgr(const struct step_address *to,
				  job_step_info_response_msg_t **steps);

#endif
