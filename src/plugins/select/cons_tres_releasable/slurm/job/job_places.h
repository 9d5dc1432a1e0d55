/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells core/ whose jobs run on which hosts, so that it can match checkouts. */
#ifndef RELEASABLE_JOB_PLACES_H
#define RELEASABLE_JOB_PLACES_H

#include "slurm/plugin_state.h"

/* Does nothing without a Server, or if the holder has its place. */
extern void job_places_read(struct holder *holder, const job_record_t *job);

/* The keys of the names under which a server may know the node; returns how
 * many. */
#define NODE_NAMES 3
extern size_t job_places_of_node(const node_record_t *node, uint64_t *hosts);

extern struct place job_places_of(const job_record_t *job);

#endif
