/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/log/warnings.h"

#include "slurm/log/event_log.h"

static void _write_event(struct event_line line, const char *message)
{
	struct text more = { 0 };

	text_add(&more, "%s,\"message\":", line.more ? line.more : "");
	text_add_json(&more, message);
	line.job = line.job_id ? find_job_record(line.job_id) : NULL;
	line.count = -1;
	line.more = more.chars;
	event_log_write(&line);
	free(more.chars);
}

extern void warnings_write(const job_record_t *job, const char *format, ...)
{
	char message[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	error("releasable: %s", message);
	_write_event((struct event_line){ "warning",
					  .job_id = job ? job->job_id : 0 },
		     message);
}

static void _describe_silence(struct text *text, const struct effect *report,
			      const struct holder *holder)
{
	bool goes_on = holder->saved.phase != PHASE_ENDED;

	text_add(text, " %s %s, which %s: %s until the node shows it gone",
		 goes_on ? "goes on without" : "may still run on", report->node,
		 (report->report == REPORT_DOWN) ? "is DOWN" :
						   "does not answer",
		 goes_on ? "it gives up no tokens" : "its tokens are withheld");
	if (holder->settings.down_node_delay != NEVER)
		text_add(text, ", or for DownNodeDelay=%" PRId64,
			 holder->settings.down_node_delay / 1000);
	text_add(text, "; if the node is dead, run \"releasable forget %s\"",
		 report->node);
}

static void _describe(struct text *text, const struct effect *report,
		      const struct holder *holder)
{
	static const char *const reasons[REPORT_COUNT] = {
		[REPORT_REBOOTED] = "has rebooted",
		[REPORT_DELETED] = "was deleted",
		[REPORT_FORGOTTEN] = "was forgotten",
	};

	switch (report->report) {
	case REPORT_KILLED_EARLY:
		text_add(text,
			 " was killed as it started, which %s may have missed: "
			 "its tokens are withheld for a moment",
			 report->node);
		break;
	case REPORT_DOWN:
	case REPORT_NO_ANSWER:
		_describe_silence(text, report, holder);
		break;
	case REPORT_CLEAR:
		text_add(text, " is gone from %s", report->node);
		break;
	case REPORT_DELAY_IS_OVER:
		if (ledger.config.mode == MODE_OBSERVE)
			text_add(text,
				 " was not seen to be gone from %s, but "
				 "Mode=Observe withholds nothing",
				 report->node);
		else
			text_add(text,
				 " was not seen to be gone from %s within "
				 "DownNodeDelay=%" PRId64
				 ", and is taken to be",
				 report->node,
				 holder->settings.down_node_delay / 1000);
		break;
	default:
		text_add(text, " is taken to be gone from %s, which %s",
			 report->node, reasons[report->report]);
	}
}

extern void warnings_node(const struct effect *report,
			  const struct holder *holder)
{
	struct text text = { 0 };

	if (holder->job_id)
		text_add(&text, "JobId=%u", holder->job_id);
	else
		text_add(&text, "a job that the unusable state file listed");
	_describe(&text, report, holder);
	if ((report->report == REPORT_DOWN) ||
	    (report->report == REPORT_NO_ANSWER) ||
	    (report->report == REPORT_DELAY_IS_OVER)) {
		warning("releasable: %s", text.chars);
		_write_event((struct event_line){ "warning",
						  .job_id = holder->job_id },
			     text.chars);
	} else {
		info("releasable: %s", text.chars);
	}
	free(text.chars);
}

extern void warnings_lost_job(const job_record_t *job, bool is_requeued)
{
	char *message = xstrdup_printf(
		"JobId=%u has no batch script on %s, so its launch or its end "
		"was lost; it is %s",
		job->job_id, job->batch_host,
		is_requeued ? "requeued" : "ended, as it cannot be requeued");

	warning("releasable: %s", message);
	_write_event((struct event_line){ "warning", .job_id = job->job_id },
		     message);
	xfree(message);
}

extern void warnings_invariant(const struct effect *report)
{
	const char *tres = report->resource ? report->resource->tres : NULL;
	char *total = xstrdup_printf(",\"total\":%" PRId64, report->count);
	char *message = report->job_id ?
				xstrdup_printf("JobId=%u: %s", report->job_id,
					       report->broken) :
				xstrdup(report->broken);

	error("releasable: invariant broken: %s; no handover of %s starts "
	      "meanwhile. Please report this.",
	      message, tres ? tres : "its tokens");
	_write_event((struct event_line){ "invariant", .job_id = report->job_id,
					  .resource = tres, .more = total },
		     message);
	xfree(message);
	xfree(total);
}
