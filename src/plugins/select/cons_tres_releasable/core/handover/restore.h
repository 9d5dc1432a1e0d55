/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rebuilds the ledger after a restart: first each job from its record, and then
 * the runs of the state file.
 */
#ifndef RELEASABLE_RESTORE_H
#define RELEASABLE_RESTORE_H

#include "core/state/state_format.h"

/* Whether a job with this record has more to do than Slurm's state shows. */
extern bool restore_is_unfinished(const struct record *record);

/*
 * Slurm saves its state seconds late, so after a crash a job that it knows
 * nothing of may be using tokens. It kills such a job when the node registers.
 * Until the nodes have, no job gets tokens, unless `state_is_complete`.
 */
extern void restore_begin(struct ledger *ledger, bool state_is_complete,
			  bool had_jobs);

/* What Slurm's job record says of the time that a job has had. */
struct job_times {
	msec_t run;
	msec_t suspended;
	msec_t changed_at; /* its start, or its last suspend or resume */
};

/*
 * Slurm has charged the job for all its tokens. `record` is NULL if it has none
 * that can be read.
 */
extern void restore_job(struct ledger *ledger, struct holder *holder,
			const struct record *record, struct job_times times,
			const char *nodes);

typedef struct node_status node_lookup_t(const char *name, uint32_t job_id);

/* `tokens` are the run's, as pools. */
extern void restore_run(struct ledger *ledger, const struct saved_run *run,
			const struct token_list *tokens, node_lookup_t *lookup);

/* After the runs: a record can name nodes that the state file has lost. */
extern void restore_from_record_alone(struct ledger *ledger,
				      struct holder *holder,
				      const struct record *record,
				      bool file_is_lost, node_lookup_t *lookup);

/*
 * The state file is unusable, so any free token may be in use on any node that
 * has not been heard from. `pools` have their counts.
 */
extern void restore_lost_file(struct ledger *ledger,
			      const struct token_list *pools,
			      char *const *nodes, size_t node_count,
			      node_lookup_t *lookup);

/*
 * A suspended holder with no record may have lent its tokens. True if it must
 * take them anew. Needs the job's surroundings.
 */
extern bool restore_unexplained(struct ledger *ledger, struct holder *holder);

extern void restore_finish(struct ledger *ledger);

/* For each pass while the ledger is `recovering`. */
extern void restore_advance_recovery(struct ledger *ledger,
				     bool nodes_have_registered);

#endif
