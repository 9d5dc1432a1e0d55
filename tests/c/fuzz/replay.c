/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a fuzz target each file of its folder of saved inputs. */
#include <glob.h>
#include <stdio.h>

#include "target.h"

int main(void)
{
	static uint8_t data[65536];
	glob_t inputs;

	if (glob(INPUTS "/*", 0, NULL, &inputs)) {
		fprintf(stderr, "no inputs in " INPUTS "\n");
		return 1;
	}
	for (size_t i = 0; i < inputs.gl_pathc; i++) {
		FILE *file = fopen(inputs.gl_pathv[i], "rb");
		size_t size = fread(data, 1, sizeof(data), file);
		uint8_t *exact =
			mem_zeroed(size, 1); /* so that ASan sees its end */

		fprintf(stderr, "%s\n", inputs.gl_pathv[i]);
		LLVMFuzzerTestOneInput(memcpy(exact, data, size), size);
		free(exact);
		fclose(file);
	}
	globfree(&inputs);
	return 0;
}
