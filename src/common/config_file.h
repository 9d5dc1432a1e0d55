/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads releasable.conf from disk, for the controller and for the nodes. */
#ifndef RELEASABLE_CONFIG_FILE_H
#define RELEASABLE_CONFIG_FILE_H

#include "common/config.h"

#define CONFIG_FILE_NAME "releasable.conf"

/* As config_parse(). Free `config` whether this succeeds or not. */
extern bool config_file_read(struct config *config, const char *path,
			     struct conf_error *error);

#endif
