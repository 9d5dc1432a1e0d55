/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Hands a license server's answer to core/, with the jobs that it may be about.
 */
#ifndef RELEASABLE_SERVER_REPLY_H
#define RELEASABLE_SERVER_REPLY_H

#include "slurm/replies.h"

/* For the worker, once it has read the holders. Frees the reply's answer. */
extern void server_reply_take(struct reply *reply);

#endif
