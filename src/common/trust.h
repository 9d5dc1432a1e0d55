/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether anyone but root and SlurmUser could change what a path runs. */
#ifndef RELEASABLE_TRUST_H
#define RELEASABLE_TRUST_H

#include <stdbool.h>
#include <sys/types.h>

/* Checks the file, and every folder and link on the way to it. */
extern bool trust_program(const char *path, uid_t trusted_uid, char *problem,
			  size_t problem_size);

#endif
