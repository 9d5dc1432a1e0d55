/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/record.h"
#include "target.h"

/* Whatever reads as a record is written so that it reads the same again. */
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *comment = mem_zeroed(size + 1, 1), *first, *second;
	struct record record;

	memcpy(comment, data, size);
	if (record_parse(comment, &record) == RECORD_FOUND) {
		first = record_replace(comment, &record);
		REQUIRE(record_parse(first, &record) == RECORD_FOUND);
		second = record_replace(first, &record);
		REQUIRE(!strcmp(first, second));
		free(first);
		free(second);
	}
	first = record_replace(comment, NULL);
	REQUIRE(record_parse(first, &record) == RECORD_ABSENT);
	free(first);
	free(comment);
	return 0;
}
