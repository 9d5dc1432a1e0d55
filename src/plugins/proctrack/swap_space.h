/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How much a node's swap devices can take out of its memory. */
#ifndef RELEASABLE_SWAP_SPACE_H
#define RELEASABLE_SWAP_SPACE_H

#include "common/util.h"

#define NO_SWAP_SPACE (-1)

/*
 * The free bytes, from the text of /proc/swaps, which this changes. zram is
 * memory that no job is charged for, so only the devices that the kernel fills
 * before any zram count. NO_SWAP_SPACE if there is none.
 */
extern int64_t swap_space_free(char *table);

#endif
