/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What may run on where Slurm's kill has not reached it, as on a DOWN node. */
#ifndef RELEASABLE_ORPHANS_H
#define RELEASABLE_ORPHANS_H

#include "slurm/plugin_state.h"

/* Call as a job goes on without `node`, which gets no later suspend or kill. */
extern void orphans_lose_node(struct holder *holder, job_record_t *job,
			      const node_record_t *node);

/* Forgets the nodes that a live job lost more than DownNodeDelay ago. */
extern void orphans_expire(struct holder *holder);

/* The nodes that it may still run on, or NULL. The caller frees them. */
extern bitstr_t *orphans_nodes(const struct holder *holder);

/* Call while the job ends: Slurm is about to forget its nodes and steps. */
extern void orphans_remember(struct holder *holder, job_record_t *job);

/*
 * slurmd misses a kill that comes just before it forks the job's slurmstepd,
 * and reports the job gone. Call the first as a job is killed, and the second
 * once it has finished completing, after orphans_find_down_nodes().
 */
extern void orphans_note_kill(struct holder *holder, const job_record_t *job);
extern bool orphans_doubt_kill(const struct holder *holder,
			       const job_record_t *job);

/* Call once Slurm has let the job go. True if a node may have been DOWN. */
extern bool orphans_find_down_nodes(struct holder *holder);

/* Logs that its tokens are withheld, or that they no longer are. */
extern void orphans_report(const struct holder *holder);

#endif
