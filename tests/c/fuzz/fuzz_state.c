/* SPDX-License-Identifier: GPL-2.0-or-later */
#include <stdio.h>

#include "core/state/state_format.h"
#include "target.h"

static uint32_t _crc32(const char *bytes, size_t length)
{
	uint32_t crc = UINT32_MAX;

	for (size_t bit = 0; bit < 8 * length; bit++)
		crc = (crc >> 1) ^
		      (((crc ^ (bytes[bit / 8] >> (bit % 8))) & 1) *
		       0xedb88320);
	return ~crc;
}

static void _parse(const char *original, size_t length)
{
	char *text = memcpy(mem_zeroed(length + 1, 1), original, length);
	struct saved_runs runs;
	int line;

	REQUIRE(!state_parse(text, length, 0, &runs, &line) || !runs.count);
	for (size_t i = 0; i < runs.count; i++)
		for (size_t j = 0; j < runs.items[i].token_count; j++)
			REQUIRE(runs.items[i].tokens[j].count > 0);
	state_free_runs(&runs);
	free(text);
}

/* As it is, and with the checksum that lets it reach the reader of lines. */
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *sealed = memcpy(mem_zeroed(size + 14, 1), data, size);

	_parse(sealed, size);
	sprintf(sealed + size, "end %08x\n", _crc32(sealed, size));
	_parse(sealed, size + 13);
	free(sealed);
	return 0;
}
