/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Prints what the plugin makes of a releasable.conf, for the comparison with
 * `doctor` in tests/unit/slurm/test_releasable_conf.py.
 */
#include <inttypes.h>
#include <stdio.h>

#include "common/config_file.h"

static void _print_text(const char *key, const char *text)
{
	printf("%s=%s\n", key, text ? text : "");
}

static void _print_number(const char *key, int64_t number, int64_t unit)
{
	if (number == INT64_MAX)
		_print_text(key, "inf");
	else
		printf("%s=%" PRId64 "\n", key, number / unit);
}

static void _print_server(const struct server_settings *server)
{
	_print_text("Server", server->is_none ? "None" : server->address);
	_print_text("Feature", server->feature);
	_print_text("StatusProgram", server->status_program);
	_print_number("PollInterval", server->poll_interval, SECONDS(1));
	_print_number("Headroom", server->headroom, 1);
	_print_text("HeadroomFrom", server->headroom_from);
}

static void _print_owners(const struct owner_list *owners)
{
	printf("Owners=");
	for (size_t i = 0; i < owners->count; i++)
		printf("%s%s:%" PRId64 "%s", i ? "," : "",
		       owners->items[i].account, owners->items[i].amount,
		       owners->items[i].is_percent ? "%" : "");
	printf("\n");
}

static void _print_resource(const struct resource *resource)
{
	printf("%s on line %d\n", resource->tres, resource->line);
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		_print_text(hook_names[hook], resource->hooks[hook]);
	_print_number("ReleaseDelay", resource->release_delay, SECONDS(1));
	_print_number("ReleaseTimeout", resource->release_timeout, SECONDS(1));
	_print_number("HookTimeout", resource->hook_timeout, SECONDS(1));
	_print_number("DownNodeDelay", resource->down_node_delay, SECONDS(1));
	_print_number("MinRunTime", resource->min_run_time, SECONDS(1));
	_print_number("MaxSuspends", resource->max_suspends, 1);
	_print_number("MaxSuspendTime", resource->max_suspend_time, SECONDS(1));
	_print_text("OnReleaseFailure",
		    resource->proceed ? "Proceed" : "Rollback");
	_print_text("Interactive",
		    resource->suspend_interactive ? "Suspend" : "Exempt");
	_print_text("LendMemory", resource->lend_memory ? "yes" : "no");
	_print_server(&resource->server);
	_print_owners(&resource->owners);
	_print_number("lends", resource_is_verified(resource), 1);
}

int main(int argc, char **argv)
{
	struct conf_error error;
	struct config config;

	if (argc != 2)
		return 2;
	if (config_file_read(&config, argv[1], &error)) {
		_print_number("Version", CONFIG_VERSION, 1);
		_print_text("Mode", mode_names[config.mode]);
		_print_text("EventLog", config.event_log);
		_print_text("EventProgram", config.event_program);
		_print_text("ReaderProgram", config.reader_program);
		for (size_t i = 0; i < config.resource_count; i++)
			_print_resource(config.resources[i]);
	} else {
		printf("refused at line %d: %s\n", error.line, error.cause);
	}
	config_free(&config);
	return 0;
}
