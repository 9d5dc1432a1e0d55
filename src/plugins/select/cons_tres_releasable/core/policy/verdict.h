/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether a pending job may have its tokens, and if not, why. */
#ifndef RELEASABLE_VERDICT_H
#define RELEASABLE_VERDICT_H

#include "core/policy/candidates.h"

struct verdict {
	enum cause refusal; /* CAUSE_NONE if the job may have its tokens */
	bool needs_victims;
};

/* `wants` are the tokens that the job asks for, with their pools' counts. */
extern struct verdict request_judge(struct token_request *request,
				    const struct token_list *wants);

/* The same where Slurm will pick one of `wants`, knowing nothing of ours. */
extern struct verdict request_judge_choice(struct token_request *request,
					   const struct token_list *wants);

/* What Slurm's own test should take the job to ask for of a license. */
extern int64_t request_count_to_show(struct token_request *request,
				     const struct tokens *want,
				     struct verdict verdict);

/* Whether a refusal leaves Slurm's own reclaim_licenses its way. */
extern bool request_leaves_it_to_slurm(const struct token_request *request,
				       enum cause refusal);

#endif
