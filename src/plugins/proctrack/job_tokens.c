/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "job_tokens.h"

#include "src/common/env.h"

/* A batch step has them only in its environment. */
static const char *_licenses(const stepd_step_rec_t *step)
{
	return step->job_licenses ? step->job_licenses :
				    getenvp(step->env, "SLURM_JOB_LICENSES");
}

static void _guess_licenses(const stepd_step_rec_t *step, struct record *record)
{
	char *list = xstrdup(_licenses(step));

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

static void _guess(const stepd_step_rec_t *step, struct record *record)
{
	memset(record, 0, sizeof(*record));
	_guess_licenses(step, record);
	_guess_gres(step, record);
}

extern job_info_msg_t *job_tokens_ask(const stepd_step_rec_t *step,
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

	if (*job)
		record_parse((*job)->system_comment, record);
	else
		_guess(step, record);
	return answer;
}

extern int64_t job_tokens_count(const struct record *record,
				const struct resource *resource)
{
	/* The controller forgives a name in another letter case. */
	for (size_t i = 0; i < record->token_count; i++)
		if (!strcasecmp(record->tokens[i].tres, resource->tres))
			return record->tokens[i].count;
	return 0;
}

extern bool job_tokens_exist(const stepd_step_rec_t *step,
			     const struct config *config)
{
	struct record record;
	job_info_t *job;
	job_info_msg_t *answer = job_tokens_ask(step, &record, &job);
	bool exist = job ? (record.token_count > 0) :
			   job_tokens_were_requested(step, config);

	slurm_free_job_info_msg(answer);
	return exist;
}

extern bool job_tokens_were_requested(const stepd_step_rec_t *step,
				      const struct config *config)
{
	struct record record;

	if (!config->resource_count)
		return _licenses(step);
	_guess(step, &record);
	for (size_t i = 0; i < config->resource_count; i++)
		if (job_tokens_count(&record, config->resources[i]))
			return true;
	return false;
}
