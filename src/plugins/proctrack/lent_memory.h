/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * LendMemory on the node. The controller cannot send a step an order, so it
 * flags the job's record and lists the step's processes. A thread then reads
 * the record, and moves the memory; no caller waits for either.
 */
#ifndef RELEASABLE_LENT_MEMORY_H
#define RELEASABLE_LENT_MEMORY_H

#include "node.h"

#include "common/step_report.h"

extern void lent_memory_step_begins(const stepd_step_rec_t *step,
				    const struct config *config);
extern void lent_memory_step_ends(void);

/* For a suspended job with tokens. A kill thaws a step, as a resume does. */
extern void lent_memory_stopped(void);
extern void lent_memory_thaws(void);

/* Call it for each listing. Sets `swap` and `resident`. */
extern void lent_memory_report(struct step_report *report);

#endif
