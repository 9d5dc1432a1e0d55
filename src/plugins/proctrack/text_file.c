/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "text_file.h"

#include <stdio.h>
#include <stdlib.h>

extern char *text_file_read(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = NULL;
	}
	fclose(file);
	return text;
}
