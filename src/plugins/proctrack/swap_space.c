/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "swap_space.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct device {
	int64_t free;
	int priority;
	bool is_zram;
};

/* The kernel escapes the blanks in a name. */
static bool _parse(char *line, struct device *device)
{
	char *path = strsep(&line, " \t"), *name = strrchr(path, '/');
	int64_t size, used;
	char type[16];

	if (!line || (sscanf(line, "%15s %" SCNd64 " %" SCNd64 " %d", type,
			     &size, &used, &device->priority) != 4))
		return false;
	device->free = max64(size - used, 0) * 1024;
	device->is_zram = name && !strncmp(name, "/zram", strlen("/zram")) &&
			  !strcmp(type, "partition");
	return true;
}

extern int64_t swap_space_free(char *table)
{
	struct device *devices = NULL, device;
	int64_t bytes = NO_SWAP_SPACE;
	int zram_priority = INT_MIN;
	size_t count = 0;

	while (table)
		if (_parse(strsep(&table, "\n"), &device))
			APPEND(devices, count, device);
	for (size_t i = 0; i < count; i++)
		if (devices[i].is_zram)
			zram_priority =
				max64(zram_priority, devices[i].priority);
	for (size_t i = 0; i < count; i++)
		if (devices[i].priority > zram_priority)
			bytes = max64(bytes, 0) + devices[i].free;
	free(devices);
	return bytes;
}
