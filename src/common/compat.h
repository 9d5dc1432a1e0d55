/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Slurm's headers, and all that differs between the supported releases. */
#ifndef RELEASABLE_COMPAT_H
#define RELEASABLE_COMPAT_H

#include <config.h>

#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include "src/common/log.h"
#include "src/common/read_config.h"
#include "src/common/slurm_protocol_api.h"
#include "src/common/uid.h"
#include "src/common/xmalloc.h"
#include "src/common/xstring.h"
#include "src/interfaces/gres.h"

#define SLURM_AT_LEAST(year, month) \
	(SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(year, month, 0))

/* Our own symbols are hidden, so that none can clash with one of Slurm's. */
#define EXPORTED __attribute__((visibility("default")))

#if SLURM_AT_LEAST(25, 11)
typedef void fini_result_t;
#define FINI_SUCCESS
#else
typedef int fini_result_t;
#define FINI_SUCCESS SLURM_SUCCESS
#endif

#if SLURM_AT_LEAST(25, 5)
/* Only controllers load the plugin, and they accept no other number. */
#define RELEASABLE_PLUGIN_ID SELECT_PLUGIN_CONS_TRES
#define STEP_IS_STOPPED ESLURMD_STEP_NOTRUNNING
#define LICENSE_KEY(license) ((license)->id)
#define LICENSE_IS_ALTERNATIVE(license) ((license)->op_or)
#define LICENSE_IS_HIERARCHICAL(license) ((license)->id.hres_id != NO_VAL16)
#define HAVE_WAIT_FOR_ANY_TASK 1
#define STEP_SLUID(step) ((step)->sluid)
#define SET_STEP_SLUID(step, value) ((step)->sluid = (value))
#define FINISH_COMPLETING(job) cleanup_completing((job), true)
#else
/* Saved state names this number: never change it. */
#define RELEASABLE_PLUGIN_ID 173
#define STEP_IS_STOPPED ESLURMD_JOB_NOTRUNNING
#define LICENSE_KEY(license) ((license)->name)
#define LICENSE_IS_ALTERNATIVE(license) false
#define LICENSE_IS_HIERARCHICAL(license) false
#define HAVE_WAIT_FOR_ANY_TASK 0
#define STEP_SLUID(step) 0
#define SET_STEP_SLUID(step, value) ((void) 0)
#define FINISH_COMPLETING(job) \
	(cleanup_completing(job), batch_requeue_fini(job))
#endif

#if SLURM_AT_LEAST(25, 11)
#define JOB_STEP_ID(job) STEP_ID_FROM_JOB_RECORD(job)
#define SET_MESSAGE_JOB(message, job) ((message)->step_id = JOB_STEP_ID(job))
#define REQUEUE_JOB(job) job_requeue_internal(0, (job), false, 0)
#define FAIL_JOB(job, requeue) \
	job_complete(&JOB_STEP_ID(job), slurm_conf.slurm_user_id, (requeue), \
		     true, 1)
#else
#define JOB_STEP_ID(job) \
	((slurm_step_id_t) { .job_id = (job)->job_id, \
			     .step_id = NO_VAL, \
			     .step_het_comp = NO_VAL })
#define SET_MESSAGE_JOB(message, job) ((message)->job_id = (job)->job_id)
#define REQUEUE_JOB(job) job_requeue(0, (job)->job_id, NULL, false, 0)
#define FAIL_JOB(job, requeue) \
	job_complete((job)->job_id, slurm_conf.slurm_user_id, (requeue), true, \
		     1)
#endif

#if SLURM_AT_LEAST(25, 11)
#define JOB_INFO_ID(info) ((info)->step_id.job_id)
#else
#define JOB_INFO_ID(info) ((info)->job_id)
#endif

#if SLURM_AT_LEAST(26, 5)
#define JOB_OF_STEP(step) ((step)->step_id)
#else
#define JOB_OF_STEP(step) ((step)->step_id.job_id)
#endif

#if SLURM_AT_LEAST(25, 11)
#define JOB_NAMESPACE_HEADER "src/interfaces/namespace.h"
#define JOIN_JOB_NAMESPACE(step) \
	namespace_g_join(&(step)->step_id, (step)->uid, false)
#else
#define JOB_NAMESPACE_HEADER "src/interfaces/job_container.h"
#define JOIN_JOB_NAMESPACE(step) \
	container_g_join(&(step)->step_id, (step)->uid, false)
#endif

/* From 26.05, a step that waits in a stepmgr's queue can have its number. */
#define QUEUED_STEPS_ARE_NUMBERED SLURM_AT_LEAST(26, 5)

/* From 25.11, JOB_STEP_ID() of a requeued job already names its next run. */
#define ANY_RUN_OF(id) \
	((slurm_step_id_t) { \
		.job_id = (id), .step_id = NO_VAL, .step_het_comp = NO_VAL })

/*
 * 25.05, and 25.11 at first, drop a requeued job's list of licenses and then
 * start it with none. This is true if it had to put the list back.
 */
#if SLURM_AT_LEAST(25, 5) && !SLURM_AT_LEAST(26, 5)
#define RESTORE_LOST_LICENSES(job) \
	((job)->restart_cnt && (job)->licenses && !(job)->license_list && \
	 ((job)->license_list = \
		  license_validate((job)->licenses, false, false, false, NULL, \
				   &(bool) { true })))
#else
#define RESTORE_LOST_LICENSES(job) false
#endif

static inline void list_walk_end(list_itr_t **walk)
{
	if (*walk)
		list_iterator_destroy(*walk);
}

/* `list` may be NULL, and the body may break or return. */
#define FOR_EACH(item, list) \
	for (list_itr_t * item##_walk \
		     __attribute__((cleanup(list_walk_end))) = \
		     (list) ? list_iterator_create(list) : NULL; \
	     item##_walk && ((item) = list_next(item##_walk));)

#endif
