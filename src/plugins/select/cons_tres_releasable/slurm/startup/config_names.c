/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/config_names.h"

#include "slurm/tres/gres_pools.h"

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

extern struct config_names config_names_read(void)
{
	struct config_names known = { 0 };
	node_record_t *node;

	if (cluster_license_list)
		list_for_each_ro(cluster_license_list, _add_license,
				 &known.of_kind[false]);
	for (int i = 0; (node = next_node(&i)); i++)
		_add_gres(node, &known.of_kind[true]);
	return known;
}

extern void config_names_free(struct config_names *known)
{
	for (size_t kind = 0; kind < LENGTH(known->of_kind); kind++) {
		struct names *names = &known->of_kind[kind];

		for (size_t i = 0; i < names->count; i++) {
			char *name = (char *) names->names[i];

			xfree(name);
		}
		free(names->names);
	}
}

static bool _may_come(const struct resource *resource)
{
	const char *name = resource_name(resource);
	char *kind;
	bool is_listed;

	if (!resource->is_gres)
		return strchr(name, '@') && slurm_with_slurmdbd();
	kind = xstrndup(name, strcspn(name, ":"));
	is_listed = xstrstr(slurm_conf.gres_plugins, kind);
	xfree(kind);
	return is_listed && (slurm_conf.max_node_cnt != NO_VAL) &&
	       (slurm_conf.max_node_cnt > (uint32_t) active_node_record_count);
}

static const node_record_t *_node_with_devices(const char *name)
{
	size_t length = strcspn(name, ":");
	node_record_t *node;
	gres_state_t *state;

	for (int i = 0; (node = next_node(&i)); i++)
		FOR_EACH(state, node->gres_list)
			if (!xstrncmp(state->gres_name, name, length) &&
			    !state->gres_name[length] &&
			    gres_pools_has_files(state))
				return node;
	return NULL;
}

static bool _is_known(const struct names *known, struct resource *resource,
		      struct conf_error *mistake)
{
	char *name = (char *) resource_name(resource), *hint;
	const char *nearest = conf_nearest(name, known->names, known->count);

	for (size_t i = 0; i < known->count; i++)
		if (!strcmp(name, known->names[i]))
			return true;
	if (nearest && !strcasecmp(name, nearest)) {
		strcpy(name, nearest);
		return true;
	}
	hint = nearest ? xstrdup_printf(" (did you mean %s?)", nearest) : NULL;
	conf_fail(mistake, resource->line, "Slurm has no %s named \"%s\"%s",
		  resource->is_gres ? "GRES" : "plain or remote license", name,
		  hint ? hint : "");
	xfree(hint);
	return false;
}

extern enum name_result config_names_check(const struct config_names *known,
					   struct resource *resource,
					   struct conf_error *mistake)
{
	const node_record_t *node;

	if (!_is_known(&known->of_kind[resource->is_gres], resource, mistake))
		return _may_come(resource) ? NAME_MAY_COME : NAME_IS_UNKNOWN;
	if (!resource->is_gres ||
	    !(node = _node_with_devices(resource_name(resource))))
		return NAME_IS_GOOD;
	conf_fail(
		mistake, resource->line,
		"%s has device files on %s, which a suspended job keeps using",
		resource_name(resource), node->name);
	return NAME_HAS_DEVICES;
}
