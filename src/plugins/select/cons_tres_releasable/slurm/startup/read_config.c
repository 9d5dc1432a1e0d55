/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/read_config.h"

#include "common/config_file.h"
#include "slurm/job/rank.h"
#include "slurm/log/warnings.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/rpc/step_query.h"

static char *path;

struct names {
	const char **names;
	size_t count;
};

static void _complain(int line, const char *cause, const char *consequence)
{
	if (line)
		warnings_write(NULL, "%s:%d: %s; %s", path, line, cause,
			       consequence);
	else
		warnings_write(NULL, "%s: %s; %s", path, cause, consequence);
}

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
		.may_preempt = xstrstr(slurm_conf.preempt_type, "qos") ?
				       rank_qos_may_preempt :
				       NULL,
	};
}

extern void read_config_load(void)
{
	struct conf_error problem;
	struct config config;
	bool ok;

	xfree(path);
	path = get_extra_conf_path(CONFIG_FILE_NAME);
	ok = config_file_read(&config, path, &problem);
	gres_pools_identify(&config);
	ledger_free(&ledger);
	ledger_init(&ledger, &config, _read_site());
	ledger_enter();
	if (!ok)
		_complain(problem.line, problem.cause, "nothing is released");
}

static void _add_name(struct names *names, char *name)
{
	for (size_t i = 0; i < names->count; i++) {
		if (!strcmp(names->names[i], name)) {
			xfree(name);
			return;
		}
	}
	APPEND(names->names, names->count, name);
}

static int _add_license(void *item, void *names)
{
	const licenses_t *license = item;

	if (!LICENSE_IS_HIERARCHICAL(license))
		_add_name(names, xstrdup(license->name));
	return 0;
}

static void _add_gres(const node_record_t *node, struct names *names)
{
	gres_state_t *state;

	FOR_EACH(state, node->gres_list) {
		const gres_node_state_t *gres = state->gres_data;

		if (gres->gres_cnt_config)
			_add_name(names, xstrdup(state->gres_name));
		for (int i = 0; i < gres->type_cnt; i++)
			_add_name(names,
				  xstrdup_printf("%s:%s", state->gres_name,
						 gres->type_name[i]));
	}
}

static void _check_name(struct resource *resource, const struct names *known)
{
	char *name = (char *) resource_name(resource), *cause = NULL;
	const char *nearest = conf_nearest(name, known->names, known->count);

	for (size_t i = 0; i < known->count; i++)
		if (!strcmp(name, known->names[i]))
			return;
	if (nearest && !strcasecmp(name, nearest)) {
		strcpy(name, nearest);
		return;
	}

	xstrfmtcat(cause, "Slurm has no %s named \"%s\"",
		   resource->is_gres ? "GRES" : "plain or remote license",
		   name);
	if (nearest)
		xstrfmtcat(cause, " (did you mean %s?)", nearest);
	_complain(resource->line, cause, "it is not released");
	xfree(cause);
}

extern void read_config_check(void)
{
	struct names known[2] = { { 0 } }; /* by is_gres */
	node_record_t *node;

	if (!ledger.config.resource_count)
		return;
	if (cluster_license_list)
		list_for_each_ro(cluster_license_list, _add_license,
				 &known[false]);
	for (int i = 0; (node = next_node(&i)); i++)
		_add_gres(node, &known[true]);

	for (size_t i = 0; i < ledger.config.resource_count; i++)
		_check_name(ledger.config.resources[i],
			    &known[ledger.config.resources[i]->is_gres]);
	gres_pools_identify(&ledger.config);
	read_config_check_devices();

	for (size_t kind = 0; kind < LENGTH(known); kind++) {
		for (size_t i = 0; i < known[kind].count; i++) {
			char *name = (char *) known[kind].names[i];

			xfree(name);
		}
		free(known[kind].names);
	}
}

static bool _has_devices(const struct resource *resource,
			 const node_record_t *node)
{
	gres_state_t *state;

	FOR_EACH(state, node->gres_list)
		if ((state->plugin_id == resource->gres_id) &&
		    gres_pools_has_files(state))
			return true;
	return false;
}

extern void read_config_check_devices(void)
{
	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		struct resource *resource = ledger.config.resources[i];
		node_record_t *node;

		for (int n = 0; resource->is_gres && !resource->retired &&
				(node = next_node(&n));
		     n++) {
			char *cause;

			if (!_has_devices(resource, node))
				continue;
			cause = xstrdup_printf(
				"%s has device files on %s, which "
				"a suspended job keeps using",
				resource_name(resource), node->name);
			_complain(resource->line, cause, "it is not released");
			xfree(cause);
			resource->retired = true;
		}
	}
}
