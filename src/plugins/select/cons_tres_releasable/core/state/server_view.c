/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/server_view.h"

#include <stdlib.h>
#include <string.h>

static bool _is_same(const char *a, const char *b)
{
	return (a && b) ? !strcmp(a, b) : (a == b);
}

static struct server *_server_for(struct server_list *list,
				  const struct server_settings *settings)
{
	struct server *server = list->servers;

	for (; server < list->servers + list->server_count; server++)
		if (_is_same(server->settings->address, settings->address) &&
		    _is_same(server->settings->status_program,
			     settings->status_program))
			return server;
	list->server_count++;
	*server = (struct server){ .settings = settings, .pause = NEVER };
	return server;
}

extern void servers_init(struct server_list *list, const struct config *config)
{
	list->servers =
		mem_zeroed(config->resource_count, sizeof(*list->servers));
	for (size_t i = 0; i < config->resource_count; i++) {
		const struct resource *resource = config->resources[i];
		struct server_view view = { .resource = resource,
					    .total = UNCOUNTED,
					    .reserve =
						    resource->server.headroom };

		if (!resource->server.address)
			continue;
		view.server = _server_for(list, &resource->server);
		APPEND(list->views, list->view_count, view);
	}
}

extern void servers_free(struct server_list *list)
{
	for (size_t i = 0; i < list->view_count; i++) {
		answer_free_feature(&list->views[i].feature);
		free(list->views[i].problem);
	}
	free(list->views);
	free(list->servers);
}

extern struct server_view *servers_find(const struct server_list *list,
					const struct resource *resource)
{
	for (size_t i = 0; resource->server.address && (i < list->view_count);
	     i++)
		if (list->views[i].resource == resource)
			return &list->views[i];
	return NULL;
}
