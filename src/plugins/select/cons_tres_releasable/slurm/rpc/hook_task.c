/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/hook_task.h"

extern void hooks_describe_job(struct hook_call *call, const job_record_t *job)
{
	if (!job)
		return;
	call->job_id = job->job_id;
	call->uid = job->user_id;
	call->job_name = mem_copy_string(job->name);
	call->job_comment = mem_copy_string(job->comment);
	call->nodes = mem_copy_string(job->nodes);
	if (job->details)
		call->work_dir = mem_copy_string(job->details->work_dir);
	if (job->mail_user)
		hook_call_set(call, "RELEASABLE_MAIL_USER", job->mail_user);
}

extern void hooks_execute(struct hook_call *call,
			  struct program_result *outcome)
{
	char *user = call->job_id ? uid_to_string(call->uid) : NULL;
	char *slurm_conf_path = get_extra_conf_path("slurm.conf");
	struct program program = { .trusted_uid = slurm_conf.slurm_user_id };

	hook_call_set(call, "PATH", HOOKS_PATH);
	hook_call_set(call, "SLURM_CONF",
		      getenv("SLURM_CONF") ? getenv("SLURM_CONF") :
					     slurm_conf_path);
	hook_call_run(call, user, &program, outcome);
	xfree(slurm_conf_path);
	xfree(user);
}
