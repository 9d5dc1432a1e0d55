/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/server_events.h"

#include "common/text.h"
#include "slurm/log/event_log.h"
#include "slurm/log/warnings.h"

static void _tell_operator(const struct effect *report,
			   const struct server_view *view)
{
	const char *address = view->resource->server.address;
	struct text problem = { 0 };

	if (report->kind == EFFECT_REPORT_SERVER) {
		if (report->count)
			info("releasable: the license server %s answers again "
			     "for %s",
			     address, view->resource->tres);
		return;
	}
	/* Quoted, so that a server cannot forge a line of the log. */
	text_add_json(&problem, view->problem);
	warnings_write(NULL,
		       "the license server %s gives no count for %s: %s; no "
		       "handover starts until it does",
		       address, view->resource->tres, problem.chars);
	free(problem.chars);
}

extern void server_events_count(const struct effect *report)
{
	const struct server_view *view =
		servers_find(&ledger.servers, report->resource);
	struct event_line line = { .event = "server",
				   .resource = report->resource->tres,
				   .count = view->answered_at ? view->total :
								-1 };
	struct text more = { 0 };

	_tell_operator(report, view);
	text_add(&more, ",\"outside\":%" PRId64 ",\"problem\":", view->outside);
	text_add_json(&more, view->problem);
	line.more = more.chars;
	event_log_write(&line);
	free(more.chars);
}

extern void server_events_use(const struct holder *holder,
			      const struct resource *resource,
			      const job_record_t *job)
{
	const struct token_alloc *alloc = holder_at_server(holder, resource);
	struct token_alloc last = alloc ? *alloc : (struct token_alloc){ 0 };
	char *more = xstrdup_printf(
		",\"requested\":%" PRId64 ",\"checked_out\":%" PRId64,
		last.at_server.requested, last.at_server.checked_out);

	event_log_write(&(struct event_line){ .event = "use",
					      .job = job,
					      .job_id = job->job_id,
					      .resource = resource->tres,
					      .count = last.count,
					      .more = more });
	xfree(more);
}

extern void server_events_kept(const struct holder *holder,
			       const struct resource *resource,
			       const job_record_t *job)
{
	const struct token_alloc *alloc = holder_at_server(holder, resource);

	if (alloc && alloc->at_server.is_in_doubt) {
		warnings_write(
			job,
			"JobId=%u may have kept %s at the license server while "
			"it was stopped, and is not preempted again for an "
			"hour; its checkouts cannot be told from those of its "
			"user's other jobs on that node",
			job->job_id, resource->tres);
		return;
	}
	warnings_write(job,
		       "JobId=%u has kept %" PRId64
		       " of %s at the license server while it was stopped, and "
		       "is not preempted again for an hour; its solver may "
		       "need a hook to let go",
		       job->job_id, alloc ? alloc->at_server.checked_out : 0,
		       resource->tres);
}
