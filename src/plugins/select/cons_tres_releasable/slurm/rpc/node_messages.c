/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/node_messages.h"

static void _send_to_nodes(bitstr_t *nodes, uint16_t type, void *body)
{
	agent_arg_t *request = xmalloc(sizeof(*request));
	node_record_t *node;

	request->msg_type = type;
	request->msg_args = body;
	request->hostlist = bitmap2hostlist(nodes);
	request->node_count = hostlist_count(request->hostlist);
	request->protocol_version = SLURM_PROTOCOL_VERSION;
	for (int i = 0; (node = next_node_bitmap(nodes, &i)); i++) {
		if (node->protocol_version)
			request->protocol_version =
				MIN(request->protocol_version,
				    node->protocol_version);
		if (PACK_FANOUT_ADDRS(node))
			request->msg_flags |= SLURM_PACK_ADDRS;
	}
	set_agent_arg_r_uid(request, SLURM_AUTH_UID_ANY);
	agent_queue_request(request);
}

extern void node_messages_suspend_or_resume(job_record_t *job, bool suspend)
{
	suspend_int_msg_t *message;

	if (!(IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job)) ||
	    !job->node_bitmap || (bit_ffs(job->node_bitmap) < 0))
		return;
	message = xmalloc(sizeof(*message));
	SET_MESSAGE_JOB(message, job);
	message->op = suspend ? SUSPEND_JOB : RESUME_JOB;
	verbose("releasable: telling the nodes of %pJ again to %s it", job,
		suspend ? "suspend" : "resume");
	_send_to_nodes(job->node_bitmap, REQUEST_SUSPEND_INT, message);
}

extern void node_messages_request_registration(bitstr_t *nodes)
{
	if (bit_ffs(nodes) < 0)
		return;
	/* Slurm's agent counts every such request off as a ping. */
	ping_begin();
	_send_to_nodes(nodes, REQUEST_NODE_REGISTRATION_STATUS, NULL);
}

extern void node_messages_abort_steps(uint32_t job_id, bitstr_t *nodes)
{
	signal_tasks_msg_t *message = xmalloc(sizeof(*message));

	message->step_id = ANY_RUN_OF(job_id);
	message->signal = SIG_ABORT;
	message->flags = KILL_FULL_JOB;
	_send_to_nodes(nodes, REQUEST_SIGNAL_TASKS, message);
}
