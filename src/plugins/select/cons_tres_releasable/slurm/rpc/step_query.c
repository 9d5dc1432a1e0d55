/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/step_query.h"

#include <stdatomic.h>

#include "slurm/job/job_steps.h"
#include "slurm/rpc/node_failures.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/replies.h"

#define ANSWER_TIMEOUT SECONDS(15)
#define DEFAULT_GRACE_SECONDS 2

/* How long after its creation a step may still be on its way to a node. */
#define LAUNCH_TIME SECONDS(3)
#define PROLOG_TIME SECONDS(60)
#define LONGEST_PROLOG SECONDS(3600)

struct round {
	uint32_t job_id;
	uint32_t request_id;
	bool needs_a_step; /* its steps come from an srun that nothing stops */
	bool was_unstarted; /* in the round before */
	bool looks_for_launch;
	bool reads_reports; /* its nodes may have run hooks */
	bool logs_reports; /* and those may be news */
	char hooked[RESOURCE_MAX_NAME + 1]; /* has a PreSuspend here, or "" */
	msec_t suspended_at;
	msec_t unproven_from; /* no step since then has been seen to start */
	msec_t stop_comes_at; /* at the earliest */
	atomic_uint seen;
	atomic_int unanswered;
	atomic_int *nodes_left; /* for each step, that may yet show it */
};

struct question {
	struct round *round;
	slurm_step_id_t step;
	char *node;
	uint16_t protocol_version;
	unsigned if_absent;
	atomic_int *nodes_left; /* NULL unless an srun may yet launch it */
	msec_t created; /* to the second */
	msec_t age;
};

struct node_question {
	struct question question;
	struct reply reply;
	struct step_ref *steps;
	size_t step_count;
};

/* Apart, so that dead nodes cannot hold a handover up. */
static struct thread_pool step_threads = THREAD_POOL(128, 0);
static struct thread_pool node_threads = THREAD_POOL(64, 0);

static void _count_answer(struct round *round, unsigned seen)
{
	atomic_fetch_or(&round->seen, seen);
	if (atomic_fetch_sub(&round->unanswered, 1) > 1)
		return;
	seen = atomic_load(&round->seen);
	if (!seen && round->needs_a_step)
		seen = SEEN_UNSTARTED;
	replies_post((struct reply){ REPLY_FROM_STEPS, round->job_id,
				     round->request_id, seen, NULL });
	free(round->nodes_left);
	free(round);
}

/* Returns 0 once there is a reply, which the caller frees. */
static unsigned _call(const struct question *question, uint16_t type,
		      void *body, slurm_msg_t *reply)
{
	slurm_msg_t message;

	slurm_msg_t_init(reply);
	slurm_msg_t_init(&message);
	slurm_msg_set_r_uid(&message, SLURM_AUTH_UID_ANY);
	message.msg_type = type;
	message.protocol_version = question->protocol_version;
	message.data = body;
	if (slurmctld_config.shutdown_time ||
	    slurm_conf_get_addr(question->node, &message.address,
				message.flags))
		return SEEN_UNREACHABLE;
	if (!slurm_send_recv_node_msg(&message, reply, ANSWER_TIMEOUT))
		return 0;
	return (errno == SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT) ? SEEN_BUSY :
							       SEEN_UNREACHABLE;
}

struct listing {
	size_t processes;
	struct step_report report;
	bool is_readable;
};

/* Returns 0 once there is a listing. A step that is absent has an empty one. */
static unsigned _list(const struct question *question, struct listing *listing)
{
	slurm_step_id_t step = question->step;
	job_step_pids_t pids = { 0 };
	slurm_msg_t reply;
	unsigned silence =
		_call(question, REQUEST_JOB_STEP_PIDS, &step, &reply);

	if (silence)
		return silence;
	if (reply.msg_type == RESPONSE_JOB_STEP_PIDS)
		pids = *(job_step_pids_t *) reply.data;
	listing->processes =
		step_report_decode(pids.pid, pids.pid_cnt, &listing->report,
				   &listing->is_readable);
	slurm_free_msg_members(&reply);
	return 0;
}

/* SEEN_RUNNING if the step has processes, whatever their state. */
static unsigned _list_processes(const struct question *question)
{
	struct listing listing;
	unsigned silence = _list(question, &listing);

	if (silence)
		return silence;
	return listing.processes ? SEEN_RUNNING : question->if_absent;
}

static unsigned _signal(const struct question *question)
{
	bool is_launch = question->round->looks_for_launch &&
			 (question->step.step_id == SLURM_BATCH_SCRIPT);
	signal_tasks_msg_t body = { .step_id = question->step };
	slurm_msg_t reply;
	unsigned silence = _call(question, REQUEST_SIGNAL_TASKS, &body, &reply);
	int rc;

	if (silence)
		return silence;
	rc = slurm_get_return_code(reply.msg_type, reply.data);
	slurm_free_msg_members(&reply);

	switch (rc) {
	case SLURM_SUCCESS:
		return SEEN_RUNNING;
	case STEP_IS_STOPPED:
		return SEEN_STOPPED;
	case ESLURM_INVALID_JOB_ID:

		return question->if_absent | (is_launch ? SEEN_NO_LAUNCH : 0);
	case ESLURM_TRANSITION_STATE_NO_UPDATE:
		return SEEN_UNSTARTED;
	default:
		return SEEN_UNREACHABLE;
	}
}

/*
 * When a step has started, slurmstepd wakes only one of the requests that wait
 * for it. Were that our signal, the suspend would sleep for a minute.
 */
static unsigned _ask(const struct question *question)
{
	const struct round *round = question->round;
	msec_t longest_start =
		slurm_conf.prolog_cnt ? LONGEST_PROLOG : PROLOG_TIME;
	bool is_unproven;
	unsigned seen;

	if (question->age > longest_start)
		return _signal(question);
	seen = _list_processes(question);
	if ((seen == SEEN_UNSTARTED) && round->looks_for_launch &&
	    (question->step.step_id == SLURM_BATCH_SCRIPT))
		return seen | (_signal(question) & SEEN_NO_LAUNCH);
	if (seen != SEEN_RUNNING)
		return seen;

	is_unproven = (question->created + SECONDS(1) > round->unproven_from) &&
		      (clock_now() >= round->stop_comes_at);
	/* Its processes are there a while before it counts as started. */
	if ((question->age < SECONDS(2)) || round->was_unstarted)
		sleep(1);
	seen = _signal(question);
	return (is_unproven && (seen == SEEN_STOPPED)) ?
		       (seen | SEEN_UNPROVEN) :
		       seen;
}

/* The node does not know that the controller counts on its PreSuspend. */
static void _fail_for_node(const struct round *round,
			   struct step_report *report, const char *problem)
{
	struct node_hook_failure *failure = &report->failures[0];

	if (!*round->hooked)
		return;
	*report = (struct step_report){ .flags = NODE_PRE_SUSPEND_FAILED,
					.failure_count = 1 };
	failure->hook = HOOK_PRE_SUSPEND;
	failure->serial = round->suspended_at;
	strcpy(failure->tres, round->hooked);
	strcpy(failure->problem, problem);
}

/* For a step that has answered the signal, so that its hooks are over. */
static unsigned _read_report(const struct question *question, bool is_stopped)
{
	const struct round *round = question->round;
	struct listing listing;
	struct step_report *report = &listing.report;
	unsigned silence = _list(question, &listing);

	/* A stop does not count until the result of PreSuspend is known. */
	if (silence)
		return is_stopped ? silence : 0;
	if (is_stopped && !listing.is_readable)
		_fail_for_node(round, report,
			       "gave a result that needs a later release");
	if (report->flags & NODE_HAS_NO_CONFIG)
		_fail_for_node(round, report,
			       "found no usable releasable.conf");
	if (round->logs_reports)
		node_failures_log(round->job_id, question->node, report);
	return (is_stopped && (report->flags & NODE_PRE_SUSPEND_FAILED)) ?
		       SEEN_HOOK_FAILED :
		       0;
}

static void _run(void *argument)
{
	struct question *question = argument;
	unsigned seen = _ask(question);

	if (question->round->reads_reports &&
	    (seen & (SEEN_STOPPED | SEEN_RUNNING)))
		seen |= _read_report(question, seen & SEEN_STOPPED);
	if (question->nodes_left && !(seen & ~SEEN_UNSTARTED) &&
	    (atomic_fetch_sub(question->nodes_left, 1) == 1))
		seen |= SEEN_EMPTY_STEP;
	_count_answer(question->round, seen);
	free(question->node);
	free(question);
}

static void _address(struct question *question, const node_record_t *node)
{
	question->node = mem_copy_string(node->name);
	question->protocol_version = node->protocol_version ?
					     node->protocol_version :
					     SLURM_PROTOCOL_VERSION;
}

static void _submit(struct round *round, const node_record_t *node,
		    struct question what)
{
	struct question *question = mem_zeroed(1, sizeof(*question));

	*question = what;
	question->round = round;
	_address(question, node);
	question->age = ledger.now - what.created;
	atomic_fetch_add(&round->unanswered, 1);
	thread_pool_submit(&step_threads, _run, question);
}

/* A step that a node does not have is over there, or has yet to start. */
static unsigned _if_absent(const job_record_t *job, const step_record_t *step,
			   const node_record_t *node)
{
	bool prolog_comes_first =
		slurm_conf.prolog_cnt &&
		!(slurm_conf.prolog_flags & PROLOG_FLAG_ALLOC) &&
		!(job->batch_flag && !xstrcmp(node->name, job->batch_host));
	msec_t age = ledger.now - clock_from_slurm(step->start_time);

	if ((step->step_id.step_id == SLURM_BATCH_SCRIPT) ||
	    (job->state_reason == WAIT_PROLOG) ||
	    (age < (prolog_comes_first ? PROLOG_TIME : LAUNCH_TIME)))
		return SEEN_UNSTARTED;
	return 0;
}

static void _submit_step(struct round *round, const job_record_t *job,
			 const step_record_t *step, const node_record_t *node,
			 atomic_int *nodes_left)
{
	struct question what = {
		.step = step->step_id,
		.created = clock_from_slurm(step->start_time),
		.if_absent = _if_absent(job, step, node),
	};

	if ((step->step_id.step_id <= SLURM_MAX_NORMAL_STEP_ID) &&
	    (ledger.now < what.created + job_steps_start_time()))
		what.nodes_left = nodes_left;
	_submit(round, node, what);
}

static void _submit_steps(struct round *round, job_record_t *job)
{
	step_record_t *step;
	node_record_t *node;
	size_t count = 0;

	if (!job->step_list)
		return;
	round->nodes_left =
		mem_zeroed(list_count(job->step_list), sizeof(atomic_int));
	FOR_EACH(step, job->step_list) {
		atomic_int *nodes_left = &round->nodes_left[count++];

		if ((step->step_id.step_id == SLURM_PENDING_STEP) ||
		    !step->step_node_bitmap)
			continue;
		atomic_init(nodes_left, bit_set_count(step->step_node_bitmap));
		round->needs_a_step = !job->batch_flag;
		for (int i = 0;
		     (node = next_node_bitmap(step->step_node_bitmap, &i)); i++)
			if (job->node_bitmap && bit_test(job->node_bitmap, i))
				_submit_step(round, job, step, node,
					     nodes_left);
	}
}

extern msec_t step_query_time_for_proof(void)
{
	static const char key[] = "suspend_grace_time=";
	const char *tracker = xstrstr(slurm_conf.proctrack_type, "linuxproc");
	const char *grace = xstrcasestr(slurm_conf.preempt_params, key);

	if (xstrcmp(tracker, "linuxproc"))
		return NEVER;
	/* Slurm falls back on its default for a value that it cannot read. */
	return SECONDS(grace ? min64(max64(atoi(grace + strlen(key)), 0),
				     DEFAULT_GRACE_SECONDS) :
			       DEFAULT_GRACE_SECONDS);
}

static void _note_pre_suspend(struct round *round, const struct holder *holder)
{
	for (size_t i = 0; i < holder->alloc_count; i++) {
		const struct resource *resource =
			holder_hook_source(holder, i, HOOK_PRE_SUSPEND);

		if (resource->hooks[HOOK_PRE_SUSPEND] &&
		    !holder->allocs[i].kept)
			snprintf(round->hooked, sizeof(round->hooked), "%s",
				 resource->tres);
	}
}

extern void step_query_job(job_record_t *job, const struct holder *holder,
			   const struct effect *ask)
{
	const struct process *process = &holder->process;
	struct round *round = mem_zeroed(1, sizeof(*round));
	slurm_step_id_t script = JOB_STEP_ID(job);
	msec_t time_for_proof = step_query_time_for_proof();
	node_record_t *node;

	round->job_id = holder->job_id;
	round->request_id = ask->request_id;
	round->looks_for_launch = ask->looks_for_launch;
	round->reads_reports =
		job->suspend_time &&
		xstrstr(slurm_conf.proctrack_type, "_releasable");
	round->logs_reports = process->state != PROCESS_STOPPED;
	round->suspended_at = process->messages.first_sent_at;
	_note_pre_suspend(round, holder);
	round->was_unstarted = process->inquiry.seen & SEEN_UNSTARTED;
	round->unproven_from = process->steps_seen_at;
	round->stop_comes_at =
		(time_for_proof == NEVER) ?
			NEVER :
			(process->messages.first_sent_at + time_for_proof);
	atomic_init(&round->unanswered, 1);
	script.step_id = SLURM_BATCH_SCRIPT;

	if (!holder_is_unlaunched(holder))
		_submit_steps(round, job);
	else if (job->batch_flag && job->batch_host &&
		 (node = find_node_record(job->batch_host)))
		_submit(round, node, (struct question){ .step = script });
	_count_answer(round, 0);
}

/* A killed step's slurmstepd may linger, so only processes count. */
static void _look_for_processes(void *argument)
{
	struct node_question *task = argument;

	for (size_t i = 0; !task->reply.seen && (i < task->step_count); i++) {
		task->question.step.step_id = task->steps[i].step_id;
		task->question.step.step_het_comp =
			task->steps[i].het_component;
		SET_STEP_SLUID(&task->question.step, task->steps[i].sluid);
		task->reply.seen = _list_processes(&task->question);
	}
	replies_post(task->reply);
	free(task->question.node);
	free(task->steps);
	free(task);
}

extern void step_query_node(const struct holder *holder,
			    const struct effect *ask)
{
	const struct process *process = &holder->process;
	const node_record_t *node = find_node_record2(ask->node);
	struct node_question *task;

	if (!node)
		return;
	task = mem_zeroed(1, sizeof(*task));
	task->reply = (struct reply){ REPLY_FROM_NODE, holder->job_id,
				      ask->request_id, 0, NULL };
	task->question.step.job_id = holder->job_id;
	_address(&task->question, node);
	for (size_t i = 0; i < process->step_count; i++)
		APPEND(task->steps, task->step_count, process->steps[i]);
	thread_pool_submit(&node_threads, _look_for_processes, task);
}
