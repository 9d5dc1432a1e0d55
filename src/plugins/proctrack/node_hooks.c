/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "node_hooks.h"

#include "src/common/env.h"

#include "common/hook_call.h"
#include "common/record.h"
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

static void _guess_licenses(const stepd_step_rec_t *step, struct record *record)
{
	char *list = xstrdup(getenvp(step->env, "SLURM_JOB_LICENSES"));

	for (char *rest = list; rest;) {
		char *count = strsep(&rest, ",;");
		char *tres = xstrdup_printf(LICENSE_PREFIX "%s",
					    strsep(&count, ":"));

		record_add_tokens(record, tres, count ? atoll(count) : 1);
		xfree(tres);
	}
	xfree(list);
}

static void _guess_gres(const stepd_step_rec_t *step, struct record *record)
{
	gres_state_t *state;

	FOR_EACH(state, step->job_gres_list) {
		const gres_job_state_t *gres = state->gres_data;
		char *tres = xstrdup_printf(GRES_PREFIX "%s", state->gres_name);

		record_add_tokens(record, tres, max64(gres->total_gres, 1));
		if (gres->type_name) {
			xstrfmtcat(tres, ":%s", gres->type_name);
			record_add_tokens(record, tres,
					  max64(gres->total_gres, 1));
		}
		xfree(tres);
	}
}

/* The record has the tokens and the cause. Without it, the step knows enough.
 */
static job_info_msg_t *_ask_controller(const stepd_step_rec_t *step,
				       struct record *record, job_info_t **job)
{
	job_info_msg_t *answer = NULL;

	*job = NULL;
	if (slurm_load_job(&answer, JOB_OF_STEP(step), SHOW_ALL | SHOW_LOCAL))
		TELL("cannot ask the controller about JobId=%u: %m",
		     step->step_id.job_id);
	for (uint32_t i = 0; answer && (i < answer->record_count); i++)
		if (JOB_INFO_ID(&answer->job_array[i]) == step->step_id.job_id)
			*job = &answer->job_array[i];

	record_parse(*job ? (*job)->system_comment : NULL, record);
	if (!*job) {
		_guess_licenses(step, record);
		_guess_gres(step, record);
	}
	return answer;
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

	hook_call_inherit(call, step->env);
	hook_call_set(call, "RELEASABLE_NODE", conf->node_name);
	_run(call, step, &result);
	if (!result.exited && (hook == HOOK_POST_RESUME))
		_try_present_post_resume(call, step, &result);
	if (result.exited && !result.status)
		return true;
	report_add_failure(hook, call->resource, &result);
	return false;
}

static int64_t _count_of(const struct record *record,
			 const struct resource *resource)
{
	/* The controller forgives a name in another letter case. */
	for (size_t i = 0; i < record->token_count; i++)
		if (!strcasecmp(record->tokens[i].tres, resource->tres))
			return record->tokens[i].count;
	return 0;
}

extern bool node_hooks_run(const struct config *config, enum hook hook,
			   const stepd_step_rec_t *step)
{
	struct record record;
	job_info_t *job;
	job_info_msg_t *answer = _ask_controller(step, &record, &job);
	bool all_succeed = true;

	for (size_t i = 0; i < config->resource_count; i++) {
		const struct resource *resource = config->resources[i];
		struct hook_call call;

		if (!resource->hooks[hook] || !_count_of(&record, resource))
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
			.count = _count_of(&record, resource),
			.cause = cause_name_for_hooks(record.saved.why),
			.other = record.saved.other,
			.note = mem_copy_string(record.saved.note),
		};
		all_succeed &= _succeeds(&call, hook, step);
		hook_call_free(&call);
	}
	slurm_free_job_info_msg(answer);
	return all_succeed;
}
