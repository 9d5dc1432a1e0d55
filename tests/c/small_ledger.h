/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A ledger with one license, driven by hand. */
#ifndef RELEASABLE_SMALL_LEDGER_H
#define RELEASABLE_SMALL_LEDGER_H

#include "core/policy/verdict.h"
#include "core/state/ledger.h"

extern struct ledger ledger;

extern void ledger_set_up(int64_t pool_size);
extern void ledger_set_up_with(const char *text, int64_t pool_size);
extern struct tokens license_tokens(int64_t count);

/* A job that has been allocated `count` tokens, whether they are free or not.
 */
extern struct holder *start_job(uint32_t job_id, uint32_t rank, int64_t count);

/* The same, up to launch_allocated(). */
extern struct holder *add_job(uint32_t job_id, uint32_t rank, int64_t count);

/* Drops the effects that are due, and returns how many were of this kind. */
extern int take_effects(enum effect_kind kind);

/* An operator suspends the job, and its steps confirm the stop. */
extern void suspend_job(struct holder *holder);

/* The same for a job that is DRAINING. */
extern void confirm_stop(struct holder *holder);

/* Starts the job, at its victims' cost if need be, or returns why not. */
extern enum cause ask_for_tokens(uint32_t job_id, struct taker taker,
				 int64_t count);

extern void end_job(struct holder *holder);
extern void pass_after(msec_t pause);

#endif
