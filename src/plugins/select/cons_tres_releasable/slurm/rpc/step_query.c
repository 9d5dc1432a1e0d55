/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/rpc/step_query.h"

#include <stdatomic.h>

#include "core/handover/swapping.h"
#include "slurm/job/job_places.h"
#include "slurm/job/job_steps.h"
#include "slurm/rpc/node_call.h"
#include "slurm/rpc/node_failures.h"
#include "slurm/rpc/thread_pool.h"
#include "slurm/replies.h"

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

	/* A license server may tell two jobs' checkouts apart only by these. */
	bool lists_pids;
	struct pid_list pids;

	struct memory_reports memory;

	/* Only if its stepmgr is to be asked for the other steps. */
	hostlist_t *job_nodes;
	uint16_t job_protocol_version;
	bool bars_steps;
	msec_t start_time; /* job_steps_start_time() */
	atomic_int *stepmgr_nodes_left;
};

struct question {
	struct round *round;
	struct step_address to;
	uint64_t hosts[NODE_NAMES];
	size_t host_count;
	bool is_stepmgr;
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
	bool may_kill;
};

/* Apart, so that dead nodes cannot hold a handover up. */
static struct thread_pool step_threads = THREAD_POOL(128, 0);
static struct thread_pool node_threads = THREAD_POOL(64, 0);

static pthread_mutex_t lists_mutex = PTHREAD_MUTEX_INITIALIZER;

static void _count_answer(struct round *round, unsigned seen)
{
	atomic_fetch_or(&round->seen, seen);
	if (atomic_fetch_sub(&round->unanswered, 1) > 1)
		return;
	seen = atomic_load(&round->seen);
	if (!seen && round->needs_a_step)
		seen = SEEN_UNSTARTED;
	replies_post((struct reply){
		REPLY_FROM_STEPS, round->job_id, round->request_id, seen,
		.pids = round->pids, .memory = round->memory });
	FREE_NULL_HOSTLIST(round->job_nodes);
	free(round->stepmgr_nodes_left);
	free(round->nodes_left);
	free(round);
}

/* SEEN_RUNNING if the step has processes, whatever their state. */
static unsigned _list_processes(const struct question *question)
{
	struct listing listing;
	unsigned silence = node_call_list(&question->to, &listing);

	if (silence)
		return silence;
	return listing.processes ? SEEN_RUNNING : question->if_absent;
}

static unsigned _signal(const struct question *question)
{
	bool is_launch = question->round->looks_for_launch &&
			 (question->to.step.step_id == SLURM_BATCH_SCRIPT);
	int rc = SLURM_ERROR;
	unsigned silence = node_call_signal(&question->to, 0, &rc);

	if (silence)
		return silence;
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
	/* From 25.05 it has no process of its own, but may be the stepmgr. */
	if (!seen && (question->to.step.step_id == SLURM_EXTERN_CONT))
		return _signal(question);
	if ((seen == SEEN_UNSTARTED) && round->looks_for_launch &&
	    (question->to.step.step_id == SLURM_BATCH_SCRIPT))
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

static void _note_memory(const struct question *question,
			 const struct listing *listing)
{
	struct memory_reports *reports = &question->round->memory;

	pthread_mutex_lock(&lists_mutex);
	APPEND(reports->items, reports->count,
	       (struct memory_report){
		       mem_copy_string(question->to.node), listing->report.swap,
		       listing->processes ? (int64_t) listing->report.resident :
					    STEP_IS_EMPTY });
	pthread_mutex_unlock(&lists_mutex);
}

/* For a step that has answered the signal, so that its hooks are over. */
static unsigned _read_report(const struct question *question, bool is_stopped)
{
	const struct round *round = question->round;
	struct listing listing;
	struct step_report *report = &listing.report;
	unsigned silence = node_call_list(&question->to, &listing);

	/* A stop does not count until the result of PreSuspend is known. */
	if (silence)
		return is_stopped ? silence : 0;
	if (round->memory.were_asked_for)
		_note_memory(question, &listing);
	if (is_stopped && !listing.is_readable)
		_fail_for_node(round, report,
			       "gave a result that needs a later release");
	if (report->flags & NODE_HAS_NO_CONFIG)
		_fail_for_node(round, report,
			       "found no usable releasable.conf");
	if (round->logs_reports)
		node_failures_log(round->job_id, question->to.node, report);
	return (is_stopped && (report->flags & NODE_PRE_SUSPEND_FAILED)) ?
		       SEEN_HOOK_FAILED :
		       0;
}

static void _list_pids(const struct question *question)
{
	struct pid_list *list = &question->round->pids;
	uint32_t *pids = NULL;
	size_t count;

	node_call_pids(&question->to, &pids, &count);
	pthread_mutex_lock(&lists_mutex);
	for (size_t i = 0; i < count * question->host_count; i++)
		APPEND(list->items, list->count,
		       (struct host_pid){ question->hosts[i / count],
					  pids[i % count] });
	pthread_mutex_unlock(&lists_mutex);
	free(pids);
}

static void _run(void *argument);

static void _enqueue(struct question what)
{
	struct question *question = mem_zeroed(1, sizeof(*question));

	*question = what;
	atomic_fetch_add(&what.round->unanswered, 1);
	thread_pool_submit(&step_threads, _run, question);
}

/* Its Prolog is over, as stepmgr needs PrologFlags=Contain. */
static void _submit_stepmgr_step(struct round *round,
				 const job_step_info_t *step, msec_t age,
				 atomic_int *nodes_left)
{
	hostlist_t *nodes = hostlist_create(step->nodes);
	struct question what = {
		.round = round,
		.to = { step->step_id, NULL, round->job_protocol_version },
		.if_absent = (age < LAUNCH_TIME) ? SEEN_UNSTARTED : 0,
		.nodes_left = (age < round->start_time) ? nodes_left : NULL,
		.created = clock_now() - age,
		.age = age,
		.host_count = 1,
	};

	hostlist_uniq(nodes);
	atomic_init(nodes_left, hostlist_count(nodes));
	while ((what.to.node = hostlist_shift(nodes))) {
		what.hosts[0] = answer_host(what.to.node);
		if (hostlist_find(round->job_nodes, what.to.node) >= 0)
			_enqueue(what);
		else
			free(what.to.node);
	}
	hostlist_destroy(nodes);
}

/* The bar comes first, so that no step is created after the list is made. */
static unsigned _ask_stepmgr(const struct question *question, bool is_running)
{
	struct round *round = question->round;
	struct step_address to = question->to;
	job_step_info_response_msg_t *list;
	unsigned silence = 0;
	int unused;

	to.protocol_version = round->job_protocol_version;
	if (round->bars_steps && is_running)
		silence = node_call_signal(&to, SIGNAL_BAR_STEPS, &unused);
	if (silence || (silence = node_call_stepmgr(&to, &list)))
		return silence;

	round->stepmgr_nodes_left =
		mem_zeroed(list->job_step_count, sizeof(atomic_int));
	for (uint32_t i = 0; i < list->job_step_count; i++) {
		const job_step_info_t *step = &list->job_steps[i];
		uint32_t id = step->step_id.step_id;

		/* Both times are of that node's clock. */
		if ((step->state != JOB_PENDING) &&
		    (id != SLURM_BATCH_SCRIPT) && (id != SLURM_EXTERN_CONT))
			_submit_stepmgr_step(
				round, step,
				SECONDS(list->last_update - step->start_time),
				&round->stepmgr_nodes_left[i]);
	}
	slurm_free_job_step_info_response_msg(list);
	return 0;
}

static void _run(void *argument)
{
	struct question *question = argument;
	unsigned seen = _ask(question);

	if (question->is_stepmgr && (seen & (SEEN_STOPPED | SEEN_RUNNING)))
		seen |= _ask_stepmgr(question, seen & SEEN_RUNNING);
	if (question->round->reads_reports &&
	    (seen & (SEEN_STOPPED | SEEN_RUNNING)))
		seen |= _read_report(question, seen & SEEN_STOPPED);
	if (question->round->lists_pids && (seen & SEEN_STOPPED))
		_list_pids(question);
	if (question->nodes_left && !(seen & ~SEEN_UNSTARTED) &&
	    (atomic_fetch_sub(question->nodes_left, 1) == 1))
		seen |= SEEN_EMPTY_STEP;
	_count_answer(question->round, seen);
	free(question->to.node);
	free(question);
}

static void _address(struct question *question, const node_record_t *node)
{
	question->to.node = mem_copy_string(node->name);
	question->host_count = job_places_of_node(node, question->hosts);
	question->to.protocol_version = node->protocol_version ?
						node->protocol_version :
						SLURM_PROTOCOL_VERSION;
}

static void _submit(struct round *round, const node_record_t *node,
		    struct question what)
{
	what.round = round;
	_address(&what, node);
	what.age = ledger.now - what.created;
	_enqueue(what);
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
		.to.step = step->step_id,
		.is_stepmgr = round->job_nodes &&
			      (step->step_id.step_id == SLURM_EXTERN_CONT) &&
			      !xstrcmp(node->name, job->batch_host),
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

/* A job that was never to be stopped needs no look at its other steps. */
static void _note_stepmgr(struct round *round, const job_record_t *job,
			  const struct holder *holder)
{
	round->bars_steps = holder->process.wish.since || IS_JOB_SUSPENDED(job);
	if (!holder->info.has_stepmgr ||
	    !(round->bars_steps || job->suspend_time))
		return;
	round->job_nodes = hostlist_create(job->nodes);
	round->job_protocol_version = job->start_protocol_ver;
	round->start_time = job_steps_start_time();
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
	round->memory.were_asked_for = holder->saved.flags & FLAG_SWAP;
	round->reads_reports = round->memory.were_asked_for ||
			       (job->suspend_time && job_steps_have_wrapper());
	round->logs_reports = process->state != PROCESS_STOPPED;
	round->lists_pids = (holder->alloc_count > holder->slurm_count) &&
			    !holder->pids.count;
	round->suspended_at = process->messages.first_sent_at;
	_note_pre_suspend(round, holder);
	_note_stepmgr(round, job, holder);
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
		_submit(round, node, (struct question){ .to.step = script });
	_count_answer(round, 0);
}

/*
 * A killed step's slurmstepd may linger, so only processes count. Under cgroup
 * v2 Slurm's own tracker lists it among them, and nothing says which it is.
 * But once it has sent SIGKILL to all the others, no process can run.
 */
static unsigned _look_at_step(const struct node_question *task)
{
	struct listing listing;
	unsigned silence = node_call_list(&task->question.to, &listing);
	int rc = SLURM_ERROR;

	if (silence || !listing.processes)
		return silence;
	if (task->may_kill && (listing.processes == 1))
		node_call_signal(&task->question.to, SIG_ABORT, &rc);
	return rc ? SEEN_RUNNING : 0;
}

static void _look_for_processes(void *argument)
{
	struct node_question *task = argument;

	for (size_t i = 0; !task->reply.seen && (i < task->step_count); i++) {
		task->question.to.step.step_id = task->steps[i].step_id;
		task->question.to.step.step_het_comp =
			task->steps[i].het_component;
		SET_STEP_SLUID(&task->question.to.step, task->steps[i].sluid);
		task->reply.seen = _look_at_step(task);
	}
	replies_post(task->reply);
	free(task->question.to.node);
	free(task->steps);
	free(task);
}

extern void step_query_node(const struct holder *holder,
			    const struct effect *ask)
{
	const struct process *process = &holder->process;
	const node_record_t *node = find_node_record2(ask->node);
	const struct unconfirmed_node *unconfirmed;
	struct node_question *task;

	if (!node)
		return;
	unconfirmed = process_find_node(process, node->index);
	task = mem_zeroed(1, sizeof(*task));
	task->reply = (struct reply){ REPLY_FROM_NODE, holder->job_id,
				      .request_id = ask->request_id };
	task->question.to.step.job_id = holder->job_id;
	task->may_kill =
		(holder->saved.phase == PHASE_ENDED) && unconfirmed &&
		!unconfirmed->status.has_job &&
		!xstrcmp(slurm_conf.proctrack_type, "proctrack/cgroup");
	_address(&task->question, node);
	for (size_t i = 0; i < process->step_count; i++)
		APPEND(task->steps, task->step_count, process->steps[i]);
	thread_pool_submit(&node_threads, _look_for_processes, task);
}
