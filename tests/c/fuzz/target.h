/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entry point that libFuzzer calls, and that replay.c calls without it. */
#ifndef RELEASABLE_FUZZ_TARGET_H
#define RELEASABLE_FUZZ_TARGET_H

#include <stdlib.h>
#include <string.h>

#include "common/util.h"

#define REQUIRE(condition) ((condition) ? (void) 0 : abort())

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
