/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "kept_hooks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FIRST_LINE "releasable_hooks 1"
#define LAST_LINE "end"

enum word {
	WORD_KIND,
	WORD_TRES,
	WORD_PRE_SUSPEND,
	WORD_PRE_SUSPEND_LIMIT,
	WORD_POST_RESUME,
	WORD_POST_RESUME_LIMIT,
	WORD_SERVER, /* a line may end before this one */
	WORD_FEATURE,
	WORD_STATUS_PROGRAM,
	WORD_COUNT
};

/* The controller forgives a name in another letter case. */
static bool _names(const struct config *config, const struct resource *resource)
{
	for (size_t i = 0; i < config->resource_count; i++)
		if (!strcasecmp(config->resources[i]->tres, resource->tres))
			return true;
	return false;
}

static void _set_hooks(struct resource *resource, const char *pre_suspend,
		       const char *post_resume)
{
	resource->hooks[HOOK_PRE_SUSPEND] = mem_copy_string(pre_suspend);
	resource->hooks[HOOK_POST_RESUME] = mem_copy_string(post_resume);
}

static void _set_server(struct resource *resource, const char *address,
			const char *feature, const char *status_program)
{
	free(resource->server.feature);
	resource->server.address = mem_copy_string(address);
	resource->server.feature = mem_copy_string(feature);
	resource->server.status_program = mem_copy_string(status_program);
}

extern void kept_hooks_carry_over(struct config *config,
				  const struct config *kept)
{
	bool has_new_name = false;

	for (size_t i = 0; i < config->resource_count; i++)
		has_new_name |= !_names(kept, config->resources[i]);

	for (size_t i = 0; i < kept->resource_count; i++) {
		const struct resource *old = kept->resources[i];
		struct resource *copy;

		if (_names(config, old) || !(has_new_name || old->retired))
			continue;
		copy = config_find_or_retire(config, old->tres);
		_set_hooks(copy, old->hooks[HOOK_PRE_SUSPEND],
			   old->hooks[HOOK_POST_RESUME]);
		_set_server(copy, old->server.address, old->server.feature,
			    old->server.status_program);
		copy->pre_suspend_timeout = old->pre_suspend_timeout;
		copy->hook_timeout = old->hook_timeout;
	}
}

static void _add_word(struct text *text, const char *value)
{
	text_add(text, " ");
	if (value)
		text_add_word(text, value, strlen(value));
}

static void _add_hook(struct text *text, const char *command, msec_t limit)
{
	_add_word(text, command);
	text_add(text, " %" PRId64, limit);
}

extern char *kept_hooks_format(const struct config *config)
{
	struct text text = { 0 };

	text_add(&text, FIRST_LINE "\n");
	for (size_t i = 0; i < config->resource_count; i++) {
		const struct resource *resource = config->resources[i];

		text_add(&text, "%s %s",
			 resource->retired ? "retired" : "named",
			 resource->tres);
		_add_hook(&text, resource->hooks[HOOK_PRE_SUSPEND],
			  resource->pre_suspend_timeout);
		_add_hook(&text, resource->hooks[HOOK_POST_RESUME],
			  resource->hook_timeout);
		_add_word(&text, resource->server.address);
		_add_word(&text, resource->server.feature);
		_add_word(&text, resource->server.status_program);
		text_add(&text, "\n");
	}
	text_add(&text, LAST_LINE "\n");
	return text.chars;
}

static const char *_value(char *word)
{
	return (word && text_decode_word(word)) ? word : NULL;
}

static bool _limit(const char *word, msec_t *limit)
{
	return text_to_number(word, strlen(word), NEVER / 2, limit);
}

static bool _parse_line(char *line, struct config *kept)
{
	struct resource *resource;
	char *words[WORD_COUNT];

	for (int i = 0; i < WORD_COUNT; i++)
		if (!(words[i] = strsep(&line, " ")) && (i < WORD_SERVER))
			return false;
	if (config_find(kept, words[WORD_TRES]))
		return false;
	resource = config_find_or_retire(kept, words[WORD_TRES]);
	resource->retired = !strcmp(words[WORD_KIND], "retired");
	_set_hooks(resource, _value(words[WORD_PRE_SUSPEND]),
		   _value(words[WORD_POST_RESUME]));
	_set_server(resource, _value(words[WORD_SERVER]),
		    _value(words[WORD_FEATURE]),
		    _value(words[WORD_STATUS_PROGRAM]));
	return _limit(words[WORD_PRE_SUSPEND_LIMIT],
		      &resource->pre_suspend_timeout) &&
	       _limit(words[WORD_POST_RESUME_LIMIT], &resource->hook_timeout);
}

extern bool kept_hooks_parse(char *text, struct config *kept)
{
	bool is_good = !strcmp(strsep(&text, "\n"), FIRST_LINE);

	*kept = (struct config){ 0 };
	while (is_good && text) {
		char *line = strsep(&text, "\n");

		if (!strcmp(line, LAST_LINE))
			return true;
		is_good = _parse_line(line, kept);
	}
	config_free(kept);
	return false;
}
