/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/handover/job_end.h"
#include "small_ledger.h"

#include <stdlib.h>
#include <string.h>

#include "core/handover/answers.h"
#include "core/handover/launch.h"
#include "core/handover/pass.h"
#include "core/handover/suspend.h"

struct ledger ledger;

static struct pool _pool(void)
{
	return (struct pool){ ledger.config.resources[0], ANY_NODE, 0 };
}

extern void ledger_set_up_with(const char *text, int64_t pool_size)
{
	struct conf_error error;
	struct config config;

	if (!config_parse(&config, text, strlen(text), &error))
		abort();
	ledger_free(&ledger);
	ledger_init(&ledger, &config,
		    (struct site){ .message_timeout = SECONDS(10) });
	ledger_set_time(&ledger, SECONDS(1772352000));
	usage_set_counts(&ledger.pools, &(struct tokens){ _pool(), 0, pool_size,
							  .free = pool_size });
}

extern void ledger_set_up(int64_t pool_size)
{
	ledger_set_up_with("LicenseName=abaqus "
			   "Server=None\nGresName=license:ansys Server=None",
			   pool_size);
}

extern struct tokens license_tokens(int64_t count)
{
	const struct pool_usage *usage = usage_find(&ledger.pools, _pool());

	return (struct tokens){ _pool(), count, usage->total,
				.free = usage->free };
}

extern struct holder *add_job(uint32_t job_id, uint32_t rank, int64_t count)
{
	struct holder_info info = { .standing.rank = rank,
				    .started_at = ledger.now,
				    .time_left = NEVER,
				    .slack = NEVER,
				    .is_suspendable = true };
	struct tokens tokens = license_tokens(count);
	struct holder *holder;

	tokens.free -= count;
	holder =
		ledger_add(&ledger, job_id, &(struct token_list){ &tokens, 1 });
	answers_from_slurm(&ledger, holder, &info);
	return holder;
}

extern struct holder *start_job(uint32_t job_id, uint32_t rank, int64_t count)
{
	struct holder *holder = add_job(job_id, rank, count);

	launch_allocated(&ledger, holder, &(struct saved_state){ 0 });
	take_effects(EFFECT_EVENT);
	return holder;
}

static bool _keeps_its_cores(const struct holder *holder, void *context)
{
	(void) holder;
	(void) context;
	return false;
}

extern int take_effects(enum effect_kind kind)
{
	struct effect effect;
	int count = 0;

	while (effect_take(&ledger.bookkeeping, &effect))
		count += effect.kind == kind;
	while (effect_take(&ledger.actions, &effect))
		count += effect.kind == kind;
	return count;
}

extern enum cause ask_for_tokens(uint32_t job_id, struct taker taker,
				 int64_t count)
{
	struct tokens want = license_tokens(count);
	struct token_list wants = { &want, 1 };
	struct token_request request;
	struct verdict verdict;

	request_open(&request, &ledger, taker);
	request_set_wants(&request, &wants);
	request_add_outranked(&request);
	request_add_unlisted(&request);
	verdict = request_judge(&request, &wants);
	if (!verdict.refusal && verdict.needs_victims &&
	    request_choose(&request, &wants, _keeps_its_cores, NULL))
		launch_preempt(&request, job_id);
	request_close(&request);
	if (!verdict.refusal) {
		struct holder *holder =
			start_job(job_id, taker.standing.rank, count);

		holder->info.account = taker.account;
		holder->info.is_suspendable = taker.is_suspendable;
		ledger.revision++;
	}
	return verdict.refusal;
}

static void _stop(struct holder *holder, bool by_operator)
{
	suspend_requested(&ledger, holder, by_operator);
	pass_after(10);
	answers_from_steps(&ledger, holder->job_id,
			   holder->process.inquiry.request_id, SEEN_STOPPED);
	pass_after(0);
}

extern void end_job(struct holder *holder)
{
	struct holder_info info = holder->info;
	struct tokens counts = license_tokens(0);

	for (size_t i = 0; holder->charged && (i < holder->slurm_count); i++)
		counts.free += holder->allocs[i].count;
	job_end_begin(&ledger, holder, ENDING_BY_ITSELF, NULL, NULL);
	info.status = STATUS_GONE;
	answers_from_slurm(&ledger, holder, &info);
	usage_set_counts(&ledger.pools, &counts);
	pass_after(0);
}

extern void pass_after(msec_t pause)
{
	take_effects(EFFECT_EVENT);
	ledger_set_time(&ledger, ledger.now + pause);
	pass_run(&ledger);
	take_effects(EFFECT_EVENT);
}

extern void suspend_job(struct holder *holder)
{
	_stop(holder, true);
}

extern void confirm_stop(struct holder *holder)
{
	_stop(holder, false);
}
