/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/read_config.h"

#include "common/config_file.h"
#include "slurm/job/accounts.h"
#include "slurm/job/rank.h"
#include "slurm/log/warnings.h"
#include "slurm/job/job_steps.h"
#include "slurm/tres/job_memory.h"
#include "slurm/rpc/step_query.h"
#include "slurm/startup/config_names.h"
#include "slurm/startup/config_owners.h"
#include "slurm/startup/state_file.h"
#include "slurm/tres/gres_pools.h"

static char *path;
static bool is_refused; /* so the ledger has the last good file, or none */

static struct site _read_site(void)
{
	return (struct site){
		.youngest_first = xstrcasestr(slurm_conf.preempt_params,
					      "youngest_first") ||
				  xstrcasestr(slurm_conf.sched_params,
					      "preempt_youngest_first"),
		.reclaims_licenses = xstrcasestr(slurm_conf.preempt_params,
						 "reclaim_licenses"),
		.has_gang = slurm_conf.preempt_mode & PREEMPT_MODE_GANG,
		.has_prolog = slurm_conf.prolog_cnt,
		.looks_at_starts = !step_query_time_for_proof(),
		.message_timeout = SECONDS(slurm_conf.msg_timeout),
		.batch_start_timeout = SECONDS(slurm_conf.batch_start_timeout),
		.can_swap = job_steps_have_wrapper() &&
			    xstrstr(slurm_conf.proctrack_type, "cgroup"),
		.memory_of = job_memory_on_node,
		.may_preempt = xstrstr(slurm_conf.preempt_type, "qos") ?
				       rank_qos_may_preempt :
				       NULL,
	};
}

static void _put_in_force(struct config *config)
{
	gres_pools_identify(config);
	ledger_free(&ledger);
	ledger_init(&ledger, config, _read_site());
	ledger_enter();
}

/* Its `text` is NULL if there is none. */
static struct config _read_last_good(void)
{
	struct state_file file = state_file_read();
	const struct saved_config *saved = &file.runs.configs.last_good;
	struct config config = { 0 };
	struct conf_error unused;

	if (saved->text &&
	    !config_parse(&config, saved->text, saved->length, &unused))
		config_free(&config);
	config.is_private = file.is_private;
	state_file_free(&file);
	return config;
}

/* `status` shows the first, which it reads in the state file. */
static void _keep_mistake(const struct conf_error *mistake)
{
	if (ledger.config.mistake_file)
		return;
	ledger.config.mistake_file = mem_copy_string(path);
	ledger.config.mistake = *mistake;
}

static void _complain(const char *file, const struct conf_error *mistake,
		      const char *consequence)
{
	char *text = conf_describe(file, mistake);

	warnings_write(NULL, "%s; %s", text, consequence);
	free(text);
}

/* `refused` may be the ledger's own. */
static void _refuse(const struct config *refused,
		    const struct conf_error *mistake)
{
	struct config config = _read_last_good();
	bool has_last_good = config.text;

	/* So that the mistake is told where the site looks for it. */
	if (!has_last_good) {
		config.event_log = mem_copy_string(refused->event_log);
		config.event_program = mem_copy_string(refused->event_program);
	}
	config.is_private |= refused->is_private;
	_put_in_force(&config);
	is_refused = true;
	_keep_mistake(mistake);
	_complain(path, mistake,
		  has_last_good ? "the last good file stays in force" :
				  "nothing is released");
}

extern void read_config_load(void)
{
	struct conf_error mistake;
	struct config config;

	xfree(path);
	path = get_extra_conf_path(CONFIG_FILE_NAME);
	is_refused = false;
	if (config_file_read(&config, path, &mistake))
		_put_in_force(&config);
	else
		_refuse(&config, &mistake);
	config_free(&config);
}

/*
 * A name that the last good file has too is no reason to go back to that file:
 * it is Slurm that has changed. With no file to go back to, the other
 * resources are better released than not.
 */
static bool _has_new_mistake(const struct config_names *known,
			     struct conf_error *mistake)
{
	struct config last_good = _read_last_good();
	bool found = false;

	for (size_t i = 0;
	     last_good.text && !found && (i < ledger.config.resource_count);
	     i++) {
		struct resource *resource = ledger.config.resources[i];
		enum name_result result =
			config_names_check(known, resource, mistake);

		const struct resource *earlier =
			config_find(&last_good, resource->tres);

		found = (result != NAME_IS_GOOD) && !earlier;
		if (!found &&
		    !(earlier &&
		      owner_list_equals(earlier->owners, resource->owners))) {
			accounts_refresh();
			found = !config_owners_check(resource, mistake);
		}
	}
	config_free(&last_good);
	return found;
}

static void _leave_out(struct resource *resource, enum name_result result,
		       const struct conf_error *mistake)
{
	resource->retired |= result == NAME_HAS_DEVICES;
	if (result != NAME_MAY_COME)
		_keep_mistake(mistake);
	_complain(is_refused ? "the last good " CONFIG_FILE_NAME : path,
		  mistake, "it is not released");
}

static void _check_keys(const struct resource *resource)
{
	const char *file =
		is_refused ? "the last good " CONFIG_FILE_NAME : path;
	struct conf_error mistake;

	if (!config_owners_check(resource, &mistake)) {
		_keep_mistake(&mistake);
		_complain(file, &mistake,
			  "an unknown account owns nothing, and shares that "
			  "are too large shrink in proportion");
	}
	if (resource_is_verified(resource) ||
	    (ledger.config.mode == MODE_OBSERVE))
		return;
	conf_fail(&mistake, resource->line,
		  "%s has no Server, so nothing shows whether a stopped solver "
		  "gives its tokens back: add Server=PORT@HOST, or Server=None "
		  "if no server counts them",
		  resource_name(resource));
	_complain(file, &mistake, "it lends nothing");
}

extern void read_config_check(void)
{
	struct config_names known;
	struct conf_error mistake;
	enum name_result result;

	if (!ledger.config.resource_count)
		return;
	known = config_names_read();
	if (!is_refused && _has_new_mistake(&known, &mistake))
		_refuse(&ledger.config, &mistake);

	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		struct resource *resource = ledger.config.resources[i];

		if ((result = config_names_check(&known, resource, &mistake)))
			_leave_out(resource, result, &mistake);
	}
	accounts_refresh();
	for (size_t i = 0; i < ledger.config.resource_count; i++)
		_check_keys(ledger.config.resources[i]);
	gres_pools_identify(&ledger.config);
	config_names_free(&known);
}

extern void read_config_check_devices(void)
{
	struct config_names known = config_names_read();
	struct conf_error mistake;

	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		struct resource *resource = ledger.config.resources[i];

		if (!resource->is_gres || resource->retired ||
		    (config_names_check(&known, resource, &mistake) !=
		     NAME_HAS_DEVICES))
			continue;
		_leave_out(resource, NAME_HAS_DEVICES, &mistake);
		state_file_save();
	}
	config_names_free(&known);
}
