/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/record.h"
#include "target.h"

/* A name that a record cannot carry would strand its holders at a restart. */
static void _require_recordable(const struct resource *resource)
{
	struct record record = { 0 };
	char *comment;

	REQUIRE(record_add_tokens(&record, resource->tres, 1));
	comment = record_replace(NULL, &record);
	REQUIRE(record_parse(comment, &record) == RECORD_FOUND);
	REQUIRE(record_tokens(&record, resource->tres) == 1);
	free(comment);
}

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct conf_error error = { 0 };
	struct config config;

	if (!config_parse(&config, (const char *) data, size, &error))
		REQUIRE(error.cause[0] && !config.resource_count);
	for (size_t i = 0; i < config.resource_count; i++) {
		const struct resource *resource = config.resources[i];

		REQUIRE(resource->release_delay < resource->release_timeout);
		REQUIRE(resource->hook_timeout > 0);
		for (int hook = 0; hook < HOOK_COUNT; hook++)
			REQUIRE(!resource->hooks[hook] ||
				(resource->hooks[hook][0] == '/'));
		_require_recordable(resource);
	}
	config_free(&config);
	return 0;
}
