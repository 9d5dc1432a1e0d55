/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/config.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define UNSET (-1)
/* With a server, a silent node's checkouts can count as outside use. */
#define DOWN_NODE_DELAY_WITH_SERVER SECONDS(300)

const char *const mode_names[MODE_COUNT] = { "Enforce", "Observe", "Quiesce" };

/* The hooks come first, so that their keys have their numbers. */
enum key {
	KEY_RELEASE_DELAY = HOOK_COUNT,
	KEY_RELEASE_TIMEOUT,
	KEY_HOOK_TIMEOUT,
	KEY_DOWN_NODE_DELAY,
	KEY_ON_RELEASE_FAILURE,
	KEY_MIN_RUN_TIME,
	KEY_MAX_SUSPENDS,
	KEY_MAX_SUSPEND_TIME,
	KEY_INTERACTIVE,
	KEY_LEND_MEMORY,
	KEY_SERVER,
	KEY_FEATURE,
	KEY_STATUS_PROGRAM,
	KEY_POLL_INTERVAL,
	KEY_HEADROOM,
	KEY_HEADROOM_FROM,
	KEY_OWNERS,
	KEY_LICENSE_NAME,
	KEY_GRES_NAME,
	KEY_MODE,
	KEY_EVENT_LOG,
	KEY_EVENT_PROGRAM,
	KEY_READER_PROGRAM,
	KEY_VERSION,
	KEY_COUNT
};

static const char *const setting_names[KEY_COUNT - HOOK_COUNT] = {
	"ReleaseDelay",	    "ReleaseTimeout", "HookTimeout",   "DownNodeDelay",
	"OnReleaseFailure", "MinRunTime",     "MaxSuspends",   "MaxSuspendTime",
	"Interactive",	    "LendMemory",     "Server",	       "Feature",
	"StatusProgram",    "PollInterval",   "Headroom",      "HeadroomFrom",
	"Owners",	    "LicenseName",    "GresName",      "Mode",
	"EventLog",	    "EventProgram",   "ReaderProgram", "Version",
};

static const struct resource factory_settings = {
	.release_timeout = SECONDS(300),
	.hook_timeout = UNSET,
	.down_node_delay = UNSET,
	.max_suspends = INT64_MAX,
	.max_suspend_time = NEVER,
	.server.poll_interval = SECONDS(30),
};

struct parser {
	struct config *config;
	struct conf_error *error;
	struct resource defaults[2]; /* by is_gres */
	struct resource line; /* the settings of the resource line being read */
	char *names; /* NULL outside a resource line */
};

static void _clear_resource(struct resource *resource)
{
	free(resource->tres);
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		free(resource->hooks[hook]);
	free(resource->server.address);
	free(resource->server.feature);
	free(resource->server.status_program);
	free(resource->server.headroom_from);
	owner_list_free(&resource->owners);
	*resource = factory_settings;
}

static void _copy_settings(struct resource *to, const struct resource *from)
{
	_clear_resource(to);
	*to = *from;
	for (int hook = 0; hook < HOOK_COUNT; hook++)
		to->hooks[hook] = mem_copy_string(from->hooks[hook]);
	to->server.address = mem_copy_string(from->server.address);
	to->server.feature = mem_copy_string(from->server.feature);
	to->server.status_program =
		mem_copy_string(from->server.status_program);
	to->server.headroom_from = mem_copy_string(from->server.headroom_from);
	to->owners = owner_list_copy(from->owners);
}

/* abaqus, for the license abaqus@flex and for the GRES license:abaqus. */
static char *_own_feature(const struct resource *resource)
{
	const char *name = resource_name(resource), *colon = strchr(name, ':');
	char *feature = mem_copy_string(colon ? (colon + 1) : name);

	feature[strcspn(feature, "@")] = '\0';
	return feature;
}

static struct resource *_add(struct config *config, const char *tres,
			     const struct resource *settings)
{
	struct resource *resource = mem_zeroed(1, sizeof(*resource));

	_copy_settings(resource, settings);
	resource->tres = mem_copy_string(tres);
	resource->is_gres = !strncmp(tres, GRES_PREFIX, strlen(GRES_PREFIX));
	resource->pre_suspend_timeout = resource->hook_timeout;
	if (resource->hook_timeout == UNSET) {
		resource->hook_timeout = resource->release_timeout;
		/* A preemptor must hear of a hang well before its own limit. */
		resource->pre_suspend_timeout =
			max64(resource->release_timeout / 3, SECONDS(1));
	}
	if (resource->down_node_delay == UNSET)
		resource->down_node_delay =
			resource->server.address ? DOWN_NODE_DELAY_WITH_SERVER :
						   NEVER;
	if (!resource->server.feature)
		resource->server.feature = _own_feature(resource);
	APPEND(config->resources, config->resource_count, resource);
	return resource;
}

static void _drop_resources(struct config *config)
{
	for (size_t i = 0; i < config->resource_count; i++) {
		_clear_resource(config->resources[i]);
		free(config->resources[i]);
	}
	free(config->resources);
	config->resources = NULL;
	config->resource_count = 0;
}

static bool _define(struct parser *parser, const char *name)
{
	const struct resource *settings = &parser->line, *earlier;
	struct text tres = { 0 };
	bool ok = false;

	if (!strcasecmp(name, "DEFAULT")) {
		_copy_settings(&parser->defaults[settings->is_gres], settings);
		return true;
	}
	if (!conf_check_name(name, settings->is_gres, settings->line,
			     parser->error))
		return false;

	text_add(&tres, "%s%s",
		 settings->is_gres ? GRES_PREFIX : LICENSE_PREFIX, name);
	if ((earlier = config_find(parser->config, tres.chars)))
		conf_fail(parser->error, settings->line,
			  "%s is already named on line %d", name,
			  earlier->line);
	else if (parser->config->resource_count == CONFIG_MAX_RESOURCES)
		conf_fail(parser->error, settings->line,
			  "more than %d resources", CONFIG_MAX_RESOURCES);
	else if (settings->release_delay >= settings->release_timeout)
		conf_fail(parser->error, settings->line,
			  "ReleaseDelay of %s must be less than its "
			  "ReleaseTimeout, or every handover would fail",
			  name);
	else if (!settings->server.address &&
		 (settings->server.headroom || settings->server.headroom_from))
		conf_fail(
			parser->error, settings->line,
			"Headroom and HeadroomFrom of %s need a Server to ask",
			name);
	else
		ok = _add(parser->config, tres.chars, settings);
	free(tres.chars);
	return ok;
}

static bool _finish_line(struct parser *parser)
{
	char *rest = parser->names;
	bool ok = true;

	while (ok && rest)
		ok = _define(parser, strsep(&rest, ","));
	free(parser->names);
	parser->names = NULL;
	return ok;
}

static bool _start_resource(struct parser *parser, bool is_gres,
			    const struct conf_pair *pair)
{
	if (!pair->starts_line)
		return conf_fail(parser->error, pair->line,
				 "%s must start a line of its own", pair->key);
	_copy_settings(&parser->line, &parser->defaults[is_gres]);
	parser->line.is_gres = is_gres;
	parser->line.line = pair->line;
	parser->names = mem_copy_string(pair->value);
	return true;
}

static bool _set_for_resource(struct resource *resource, int key,
			      const struct conf_pair *pair,
			      struct conf_error *error)
{
	switch (key) {
	case KEY_RELEASE_DELAY:
		return conf_duration(pair, 0, &resource->release_delay, error);
	case KEY_RELEASE_TIMEOUT:
		return conf_duration(pair, 1, &resource->release_timeout,
				     error);
	case KEY_HOOK_TIMEOUT:
		return conf_duration(pair, 1, &resource->hook_timeout, error);
	case KEY_DOWN_NODE_DELAY:
		return conf_time_limit(pair, &resource->down_node_delay, error);
	case KEY_MIN_RUN_TIME:
		return conf_duration(pair, 0, &resource->min_run_time, error);
	case KEY_MAX_SUSPENDS:
		return conf_count(pair, &resource->max_suspends, error);
	case KEY_MAX_SUSPEND_TIME:
		return conf_time_limit(pair, &resource->max_suspend_time,
				       error);
	case KEY_ON_RELEASE_FAILURE:
		return conf_either(pair, "Rollback", "Proceed",
				   &resource->proceed, error);
	case KEY_INTERACTIVE:
		return conf_either(pair, "Exempt", "Suspend",
				   &resource->suspend_interactive, error);
	case KEY_LEND_MEMORY:
		return conf_either(pair, "no", "yes", &resource->lend_memory,
				   error);
	case KEY_SERVER:
		return conf_server(pair, &resource->server.address,
				   &resource->server.is_none, error);
	case KEY_FEATURE:
		return conf_word(pair, &resource->server.feature, error);
	case KEY_STATUS_PROGRAM:
		return conf_path(pair, &resource->server.status_program, error);
	case KEY_POLL_INTERVAL:
		return conf_duration(pair, 1, &resource->server.poll_interval,
				     error);
	case KEY_HEADROOM:
		return conf_number(pair, &resource->server.headroom, error);
	case KEY_HEADROOM_FROM:
		return conf_word(pair, &resource->server.headroom_from, error);
	case KEY_OWNERS:
		if (resource->is_gres)
			return conf_fail(error, pair->line,
					 "%s is for licenses, not for a GRES",
					 pair->key);
		return conf_owners(pair, &resource->owners, error);
	default:
		return conf_path(pair, &resource->hooks[key], error);
	}
}

static bool _set_for_file(struct config *config, int key,
			  const struct conf_pair *pair,
			  struct conf_error *error)
{
	if (key == KEY_EVENT_LOG)
		return conf_path(pair, &config->event_log, error);
	if (key == KEY_EVENT_PROGRAM)
		return conf_path(pair, &config->event_program, error);
	if (key == KEY_READER_PROGRAM)
		return conf_path(pair, &config->reader_program, error);
	if (key == KEY_VERSION)
		return !strcmp(pair->value, "1") ||
		       conf_fail(error, pair->line,
				 "this plugin reads Version=%d, not \"%.20s\"",
				 CONFIG_VERSION, pair->value);

	for (int mode = 0; mode < MODE_COUNT; mode++) {
		if (!strcasecmp(pair->value, mode_names[mode])) {
			config->mode = mode;
			return true;
		}
	}
	return conf_fail(error, pair->line,
			 "%s must be Enforce, Observe or Quiesce, not "
			 "\"%.40s\"",
			 pair->key, pair->value);
}

/* The key's number, or KEY_COUNT and an error. */
static int _find_key(const struct conf_pair *pair, struct conf_error *error)
{
	const char *names[KEY_COUNT], *nearest;

	memcpy(names, hook_names, sizeof(hook_names));
	memcpy(names + HOOK_COUNT, setting_names, sizeof(setting_names));
	for (int key = 0; key < KEY_COUNT; key++)
		if (!strcasecmp(pair->key, names[key]))
			return key;

	if ((nearest = conf_nearest(pair->key, names, KEY_COUNT)))
		conf_fail(error, pair->line,
			  "unknown key \"%s\"; did you mean %s?", pair->key,
			  nearest);
	else
		conf_fail(error, pair->line, "unknown key \"%s\"", pair->key);
	return KEY_COUNT;
}

static bool _apply(struct parser *parser, const struct conf_pair *pair)
{
	int key;

	if (pair->starts_line && !_finish_line(parser))
		return false;
	if ((key = _find_key(pair, parser->error)) == KEY_COUNT)
		return false;

	if ((key == KEY_LICENSE_NAME) || (key == KEY_GRES_NAME))
		return _start_resource(parser, key == KEY_GRES_NAME, pair);
	if (key >= KEY_MODE) {
		if (parser->names)
			return conf_fail(parser->error, pair->line,
					 "%s applies to the whole file; put it "
					 "on a line of its own",
					 pair->key);
		return _set_for_file(parser->config, key, pair, parser->error);
	}
	if (!parser->names)
		return conf_fail(parser->error, pair->line,
				 "%s belongs on a line that starts with "
				 "LicenseName or GresName",
				 pair->key);
	return _set_for_resource(&parser->line, key, pair, parser->error);
}

extern bool config_parse(struct config *config, const char *text, size_t length,
			 struct conf_error *error)
{
	struct parser parser = {
		.config = config,
		.error = error,
		.defaults = { factory_settings, factory_settings },
	};
	struct conf_reader reader;
	struct conf_pair pair;
	enum conf_result result;
	bool ok;

	*config = (struct config){ 0 };
	if (length > CONFIG_MAX_BYTES)
		return conf_fail(error, 0, "larger than %d bytes",
				 CONFIG_MAX_BYTES);

	conf_open(&reader, text, length);
	while (((result = conf_next(&reader, &pair, error)) == CONF_PAIR) &&
	       _apply(&parser, &pair))
		;
	/* A mistake on the line before comes first. */
	if ((result == CONF_ERROR) && pair.starts_line)
		_finish_line(&parser);
	if ((ok = (result == CONF_END) && _finish_line(&parser))) {
		config->text = memcpy(mem_zeroed(length + 1, 1), text, length);
		config->length = length;
	} else {
		_drop_resources(config);
	}

	free(parser.names);
	_clear_resource(&parser.line);
	_clear_resource(&parser.defaults[false]);
	_clear_resource(&parser.defaults[true]);
	return ok;
}

extern void config_free(struct config *config)
{
	_drop_resources(config);
	free(config->event_log);
	free(config->event_program);
	free(config->reader_program);
	free(config->text);
	free(config->mistake_file);
	*config = (struct config){ 0 };
}

extern struct resource *config_find(const struct config *config,
				    const char *tres)
{
	for (size_t i = 0; i < config->resource_count; i++)
		if (!strcmp(config->resources[i]->tres, tres))
			return config->resources[i];
	return NULL;
}

extern struct resource *config_find_or_retire(struct config *config,
					      const char *tres)
{
	struct resource *resource = config_find(config, tres);

	if (!resource) {
		resource = _add(config, tres, &factory_settings);
		resource->retired = true;
	}
	return resource;
}

extern const char *resource_name(const struct resource *resource)
{
	return resource->tres +
	       strlen(resource->is_gres ? GRES_PREFIX : LICENSE_PREFIX);
}
