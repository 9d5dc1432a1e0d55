/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "node_hooks.h"

#include <sys/stat.h>

#include "src/common/env.h"
#include "src/slurmd/common/set_oomadj.h"
#include JOB_NAMESPACE_HEADER

#include "common/hook_call.h"
#include "hook_environment.h"
#include "job_tokens.h"
#include "node_config.h"
#include "report.h"

extern bool node_hooks_exist(const struct config *config)
{
	for (size_t i = 0; i < config->resource_count; i++)
		if (config->resources[i]->hooks[HOOK_PRE_SUSPEND] ||
		    config->resources[i]->hooks[HOOK_POST_RESUME])
			return true;
	return false;
}

/* What slurmstepd does for a task, between the fork and the change of user. */
static bool _become_like_a_task(const void *argument)
{
	stepd_step_rec_t *step = (stepd_step_rec_t *) argument;

	set_oom_adj(0);
	/* The job's umask may not lock a hook out of its own files. */
	umask(umask(0) & ~S_IRWXU);
	return !JOIN_JOB_NAMESPACE(step);
}

static void _run(struct hook_call *call, const stepd_step_rec_t *step,
		 struct program_result *result)
{
	struct identity user = {
		.uid = step->uid,
		.gid = step->gid,
		.groups = step->gids,
		.group_count = step->ngids,
	};
	struct program program = {
		.trusted_uid = slurm_conf.slurm_user_id,
		.user = &user,
		.folder = call->work_dir,
		.prepare = _become_like_a_task,
		.context = step,
	};
	char *summary;

	hook_call_run(call, step->user_name, &program, result);
	summary = hook_call_summary(call, result);
	TELL("%s", summary);
	free(summary);
}

/* The hook that the job was suspended with may have been moved since. */
static void _try_present_post_resume(struct hook_call *call,
				     const stepd_step_rec_t *step,
				     struct program_result *result)
{
	const struct resource *resource;
	struct config present;

	node_config_load(&present);
	resource = config_find(&present, call->resource);
	if (resource && resource->hooks[HOOK_POST_RESUME] &&
	    strcmp(resource->hooks[HOOK_POST_RESUME], call->command)) {
		free(call->command);
		call->command =
			mem_copy_string(resource->hooks[HOOK_POST_RESUME]);
		call->time_limit = resource->hook_timeout;
		_run(call, step, result);
	}
	config_free(&present);
}

static bool _succeeds(struct hook_call *call, enum hook hook,
		      const stepd_step_rec_t *step)
{
	struct program_result result;

	_run(call, step, &result);
	if (!result.exited && (hook == HOOK_POST_RESUME))
		_try_present_post_resume(call, step, &result);
	if (result.exited && !result.status)
		return true;
	report_add_failure(hook, call->resource, &result);
	return false;
}

extern bool node_hooks_run(const struct config *config, enum hook hook,
			   const stepd_step_rec_t *step)
{
	struct record record;
	job_info_t *job;
	job_info_msg_t *answer = job_tokens_ask(step, &record, &job);
	bool all_succeed = true;

	for (size_t i = 0; i < config->resource_count; i++) {
		const struct resource *resource = config->resources[i];
		struct hook_call call;

		if (!resource->hooks[hook] ||
		    !job_tokens_count(&record, resource))
			continue;
		call = (struct hook_call){
			.hook = hook_names[hook],
			.command = mem_copy_string(resource->hooks[hook]),
			.time_limit = (hook == HOOK_PRE_SUSPEND) ?
					      resource->pre_suspend_timeout :
					      resource->hook_timeout,
			.job_id = step->step_id.job_id,
			.uid = step->uid,
			.job_name = mem_copy_string(
				job ? job->name :
				      getenvp(step->env, "SLURM_JOB_NAME")),
			.job_comment =
				mem_copy_string(job ? job->comment : NULL),
			.nodes = mem_copy_string(
				job ? job->nodes :
				      getenvp(step->env, "SLURM_JOB_NODELIST")),
			.work_dir = mem_copy_string(job ? job->work_dir :
							  step->cwd),
			.resource = mem_copy_string(resource->tres),
			.count = job_tokens_count(&record, resource),
			.cause = cause_name_for_hooks(record.saved.why),
			.other = record.saved.other,
			.note = mem_copy_string(record.saved.note),
		};
		hook_environment_set(&call, step->env, &resource->server);
		all_succeed &= _succeeds(&call, hook, step);
		hook_call_free(&call);
	}
	slurm_free_job_info_msg(answer);
	return all_succeed;
}
