/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"
#include "plugins/proctrack/swap_space.h"

#define HEAD "Filename\t\t\t\tType\t\tSize\t\tUsed\t\tPriority\n"
#define DISK(priority) \
	"/dev/sda2      partition\t1000\t\t400\t\t" #priority "\n"
#define ZRAM(priority) "/dev/zram0     partition\t8000\t\t0\t\t" #priority "\n"

static int64_t _free_kb(const char *table)
{
	char *copy = mem_copy_string(table);
	int64_t bytes = swap_space_free(copy);

	free(copy);
	return (bytes == NO_SWAP_SPACE) ? bytes : (bytes / 1024);
}

int main(void)
{
	CHECK_NUMBER(_free_kb(NULL), NO_SWAP_SPACE);
	CHECK_NUMBER(_free_kb(HEAD), NO_SWAP_SPACE);
	CHECK_NUMBER(_free_kb(HEAD DISK(-2)), 600);
	CHECK_NUMBER(_free_kb(HEAD "/full file 1000 1000 -2\n"), 0);
	CHECK_NUMBER(_free_kb(HEAD DISK(-2) "/zram\\040like file 50 0 -3"),
		     650);

	CHECK_NUMBER(_free_kb(HEAD ZRAM(100)), NO_SWAP_SPACE);
	CHECK_NUMBER(_free_kb(HEAD DISK(-2) ZRAM(100)), NO_SWAP_SPACE);
	CHECK_NUMBER(_free_kb(HEAD DISK(5) ZRAM(5)), NO_SWAP_SPACE);
	CHECK_NUMBER(_free_kb(HEAD DISK(9) ZRAM(5) DISK(1)), 600);
	return failed_checks > 0;
}
