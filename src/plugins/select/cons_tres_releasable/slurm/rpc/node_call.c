/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/node_call.h"

#define ANSWER_TIMEOUT SECONDS(15)

/* The caller frees `reply` if there is one. */
static unsigned _call(const struct step_address *to, uint16_t type, void *body,
		      slurm_msg_t *reply)
{
	slurm_msg_t message;

	slurm_msg_t_init(reply);
	slurm_msg_t_init(&message);
	slurm_msg_set_r_uid(&message, SLURM_AUTH_UID_ANY);
	message.msg_type = type;
	message.protocol_version = to->protocol_version;
	message.data = body;
	if (slurmctld_config.shutdown_time ||
	    slurm_conf_get_addr(to->node, &message.address, message.flags))
		return SEEN_UNREACHABLE;
	if (!slurm_send_recv_node_msg(&message, reply, ANSWER_TIMEOUT))
		return 0;
	return (errno == SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT) ? SEEN_BUSY :
							       SEEN_UNREACHABLE;
}

static unsigned _list(const struct step_address *to, struct listing *listing,
		      uint32_t **kept)
{
	slurm_step_id_t step = to->step;
	job_step_pids_t pids = { 0 };
	slurm_msg_t reply;
	unsigned silence = _call(to, REQUEST_JOB_STEP_PIDS, &step, &reply);

	if (silence)
		return silence;
	if (reply.msg_type == RESPONSE_JOB_STEP_PIDS)
		pids = *(job_step_pids_t *) reply.data;
	listing->processes =
		step_report_decode(pids.pid, pids.pid_cnt, &listing->report,
				   &listing->is_readable);
	if (kept && listing->processes)
		*kept = memcpy(mem_zeroed(listing->processes, sizeof(**kept)),
			       pids.pid, listing->processes * sizeof(**kept));
	slurm_free_msg_members(&reply);
	return 0;
}

extern unsigned node_call_list(const struct step_address *to,
			       struct listing *listing)
{
	return _list(to, listing, NULL);
}

extern unsigned node_call_pids(const struct step_address *to, uint32_t **pids,
			       size_t *count)
{
	struct listing listing = { 0 };
	unsigned silence = _list(to, &listing, pids);

	*count = listing.processes;
	return silence;
}

extern unsigned node_call_signal(const struct step_address *to, uint16_t signal,
				 int *rc)
{
	signal_tasks_msg_t body = { .step_id = to->step, .signal = signal };
	slurm_msg_t reply;
	unsigned silence = _call(to, REQUEST_SIGNAL_TASKS, &body, &reply);

	if (silence)
		return silence;
	*rc = slurm_get_return_code(reply.msg_type, reply.data);
	slurm_free_msg_members(&reply);
	return 0;
}

extern unsigned node_call_stepmgr(const struct step_address *to,
				  job_step_info_response_msg_t **steps)
{
	job_step_info_request_msg_t body = { .step_id = to->step };
	slurm_msg_t reply;
	unsigned silence;

	body.step_id.step_id = NO_VAL;
	*steps = NULL;
	if ((silence = _call(to, REQUEST_JOB_STEP_INFO, &body, &reply)))
		return silence;
	if (reply.msg_type == RESPONSE_JOB_STEP_INFO) {
		*steps = reply.data;
		reply.data = NULL;
	}
	slurm_free_msg_members(&reply);
	return *steps ? 0 : SEEN_UNREACHABLE;
}
