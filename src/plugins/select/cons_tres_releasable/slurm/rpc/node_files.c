/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Slurm sends a fixed set of files, and those that they Include, which it keeps
 * in conf_includes_list. So ours is entered there as included by one of them.
 */
#include "slurm/rpc/node_files.h"

#include "src/common/fetch_config.h"

#include "common/config_file.h"

#pragma weak conf_includes_list

/* Slurm reads no file that has an entry for its Includes; Lua has none. */
#define INCLUDED_BY "scrun.lua"

static list_t *emptied;

static void _free_entry(void *item)
{
	conf_includes_map_t *entry = item;

	xfree(entry->conf_file);
	FREE_NULL_LIST(entry->include_list);
	xfree(entry);
}

static bool _is_ours(const conf_includes_map_t *entry)
{
	return !xstrcmp(entry->conf_file, INCLUDED_BY);
}

static list_t *_new_list(ListDelF destroy)
{
	conf_includes_map_t *entry = xmalloc(sizeof(*entry));
	list_t *list = list_create(destroy);

	entry->conf_file = xstrdup(INCLUDED_BY);
	entry->include_list = list_create(xfree_ptr);
	list_append(entry->include_list, xstrdup(CONFIG_FILE_NAME));
	list_append(list, entry);
	return list;
}

/*
 * Slurm empties the list once it has started, and collects the files anew after
 * a reconfigure, with no call to a plugin in between. This is our only chance.
 */
static void _outlive_flush(void *item)
{
	if (_is_ours(item)) {
		emptied = conf_includes_list;
		conf_includes_list = _new_list(_free_entry);
	}
	_free_entry(item);
}

extern void node_files_offer_config(void)
{
	conf_includes_map_t *entry;
	list_t *list;

	if (!xstrcasestr(slurm_conf.slurmctld_params, "enable_configless"))
		return;
	FREE_NULL_LIST(emptied);
	/* Any user can read what configless mode sends. */
	list = ledger.config.is_private ? list_create(_free_entry) :
					  _new_list(_outlive_flush);
	while (conf_includes_list && (entry = list_pop(conf_includes_list))) {
		if (_is_ours(entry))
			_free_entry(entry);
		else
			list_append(list, entry);
	}
	FREE_NULL_LIST(conf_includes_list);
	conf_includes_list = list;
}
