/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The job's folder in cgroup v2. Slurm puts a step's processes in STEP/user and
 * its slurmstepd in STEP/slurm; the name of the job's folder varies by release.
 */
#ifndef RELEASABLE_JOB_CGROUP_H
#define RELEASABLE_JOB_CGROUP_H

#include "node.h"

#include "swap_space.h"

#define NOT_READ (-1)
#define NO_LIMIT INT64_MAX

struct job_cgroup {
	char *job;
	char *user; /* of this step */
};

/* Settings that have been changed, with what they were. */
struct overrides {
	struct override {
		char *path;
		char *before;
	} *each;
	size_t count;
};

/* False, with nothing to free, unless slurmstepd is in such a folder. */
extern bool job_cgroup_find(struct job_cgroup *cgroup);
extern void job_cgroup_free(struct job_cgroup *cgroup);

/* A file's text, or NULL. free() it. */
extern char *job_cgroup_text(const char *folder, const char *name);

/* The number in a file, or the one after `key`, unless that is NULL. */
extern int64_t job_cgroup_number(const char *folder, const char *name,
				 const char *key);

/* The bytes of swap that the folders above the job leave, or NO_SWAP_SPACE. */
extern int64_t job_cgroup_swap_room(const struct job_cgroup *cgroup);

/* Sets each file under the job's folder that matches `pattern`. */
extern void job_cgroup_override(const struct job_cgroup *cgroup,
				const char *pattern, const char *value,
				struct overrides *overrides);
extern void job_cgroup_put_back(struct overrides *overrides);

extern bool job_cgroup_set(const char *folder, const char *name,
			   const char *value);

#endif
