/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells core/ what Slurm knows about each holder. */
#ifndef RELEASABLE_JOB_INFO_H
#define RELEASABLE_JOB_INFO_H

#include "slurm/plugin_state.h"

/* All but what other jobs decide. `job` is NULL if Slurm has purged it. */
extern void job_info_read_job(struct holder *holder, job_record_t *job);

/* Every fact of one holder, or of all. */
extern void job_info_read_holder(struct holder *holder, job_record_t *job);
extern void job_info_read_all(void);

/* Some job has started, stopped or ended, which may change a victim's claim. */
extern void job_info_outdate(void);

/* What a token request needs, at no cost while nothing has changed. */
extern void job_info_freshen(void);

extern bool job_info_is_interactive(const job_record_t *job);

/* `mode` is its PreemptMode. */
extern bool job_info_is_killable(const job_record_t *job, uint16_t mode);

/* Whether it must end within a reservation. */
extern bool job_info_is_bound(const job_record_t *job);

#endif
