/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/startup/earlier_configs.h"

#include "core/state/earlier_hooks.h"
#include "slurm/plugin_state.h"

/* The ledger's holders point to these. */
static struct config *configs;
static size_t config_count;

/* Where only the letter case differed, the ledger has Slurm's name. */
static void _rename_as_in_ledger(struct config *config, struct resource *old)
{
	for (size_t i = 0; i < ledger.config.resource_count; i++) {
		const char *tres = ledger.config.resources[i]->tres;

		if (!config_find(&ledger.config, old->tres) &&
		    !strcasecmp(old->tres, tres) && !config_find(config, tres))
			strcpy(old->tres, tres);
	}
}

/* NULL if it is the one in force, or a later release wrote it. */
static const struct config *_parse(const struct saved_config *saved)
{
	struct config *config = &configs[config_count++];
	struct conf_error unused;

	if (!saved->text ||
	    (ledger.config.text && (ledger.config.length == saved->length) &&
	     !memcmp(ledger.config.text, saved->text, saved->length)) ||
	    !config_parse(config, saved->text, saved->length, &unused))
		return NULL;
	for (size_t i = 0; i < config->resource_count; i++)
		_rename_as_in_ledger(config, config->resources[i]);
	return config;
}

static void _restore_listed(const struct saved_config *saved)
{
	const struct config *config = _parse(saved);

	for (size_t i = 0; i < saved->job_count; i++) {
		struct holder *holder = ledger_find(&ledger, saved->job_ids[i]);

		if (holder)
			earlier_hooks_restore(holder, config);
	}
}

extern void earlier_configs_restore(const struct saved_configs *saved)
{
	const struct config *last;

	while (config_count)
		config_free(&configs[--config_count]);
	free(configs);
	configs = mem_zeroed(saved->earlier_count + 1, sizeof(*configs));

	last = _parse(&saved->last_good);
	for (size_t i = 0; last && (i < ledger.holder_count); i++)
		earlier_hooks_restore(ledger.holders[i], last);
	for (size_t i = 0; i < saved->earlier_count; i++)
		_restore_listed(&saved->earlier[i]);
}
