/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Spares a queue of like jobs a search of every node for each of them. */
#ifndef RELEASABLE_GRES_SHORTAGE_H
#define RELEASABLE_GRES_SHORTAGE_H

#include "slurm/schedule/pending_job.h"

/*
 * Whether none of `nodes` has the job's GRES free; no overlay may have
 * changed the counts. If a node has just got more, a yes can be a second out
 * of date, so it may explain a refusal but never cause one.
 */
extern bool gres_shortage_stops(const struct pending_job *pending,
				bitstr_t *nodes);

#endif
