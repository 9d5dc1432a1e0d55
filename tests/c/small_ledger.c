/* SPDX-License-Identifier: GPL-2.0-or-later */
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

extern void ledger_set_up(int64_t pool_size)
{
	static const char text[] =
		"LicenseName=abaqus Server=None\nGresName=license:ansys "
		"Server=None";
	struct conf_error error;
	struct config config;

	if (!config_parse(&config, text, strlen(text), &error))
		abort();
	ledger_free(&ledger);
	ledger_init(&ledger, &config,
		    (struct site){ .message_timeout = SECONDS(10) });
	ledger_set_time(&ledger, SECONDS(1772352000));
	usage_set_counts(&ledger.pools,
			 &(struct tokens){ _pool(), 0, pool_size, pool_size });
}

extern struct tokens license_tokens(int64_t count)
{
	const struct pool_usage *usage = usage_find(&ledger.pools, _pool());

	return (struct tokens){ _pool(), count, usage->total, usage->free };
}

extern struct holder *start_job(uint32_t job_id, uint32_t rank, int64_t count)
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
	launch_allocated(&ledger, holder, &(struct saved_state){ 0 });
	take_effects(EFFECT_EVENT);
	return holder;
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

static void _pass_after(msec_t pause)
{
	take_effects(EFFECT_EVENT);
	ledger_set_time(&ledger, ledger.now + pause);
	pass_run(&ledger);
	take_effects(EFFECT_EVENT);
}

extern void suspend_job(struct holder *holder)
{
	suspend_requested(&ledger, holder, true);
	_pass_after(10);
	answers_from_steps(&ledger, holder->job_id,
			   holder->process.inquiry.request_id, SEEN_STOPPED);
	_pass_after(0);
}
