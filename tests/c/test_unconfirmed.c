/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What ends the wait for a job on a DOWN node, and how that wait is saved. */
#include "check.h"
#include "core/handover/answers.h"
#include "core/handover/job_end.h"
#include "core/handover/pass.h"
#include "core/state/state_format.h"
#include "core/verify/unconfirmed.h"
#include "small_ledger.h"

/* Sites have this text in StateSaveLocation: it must always read the same. */
#define VERSION_1 \
	"releasable_state 1\n" \
	"job 12 0 1772352000\n" \
	"tokens license/abaqus 10\n" \
	"step 4294967291 4294967294 18446744073709551615\n" \
	"node n2 1772352060\n" \
	"end 77fc4595\n"

static const struct node_status down = { .index = 2, .is_down = true };

static struct holder *_lose_a_job(void)
{
	struct holder *holder;
	struct holder_info info;

	ledger_set_up(10);
	holder = start_job(12, 0, 10);
	ledger_set_time(&ledger, ledger.now + SECONDS(60));
	unconfirmed_add_step(
		&ledger, holder,
		(struct step_ref){ 4294967291, 4294967294, UINT64_MAX });
	unconfirmed_consider(&ledger, holder, "n2", down);
	job_end_begin(&ledger, holder, ENDING_KILLED, "n2", "n2");
	info = holder->info;
	info.status = STATUS_GONE;
	answers_from_slurm(&ledger, holder, &info);
	take_effects(EFFECT_EVENT);
	return holder;
}

static int64_t _withheld_after_a_year(struct node_status status)
{
	struct holder *holder = _lose_a_job();

	unconfirmed_set_status(holder, 0, status);
	ledger_set_time(&ledger, ledger.now + SECONDS(365 * 86400));
	pass_run(&ledger);
	take_effects(EFFECT_EVENT);
	return usage_unavailable(holder->allocs[0].usage);
}

static void _only_evidence_frees_the_tokens(void)
{
	msec_t start = SECONDS(1772352000);

	CHECK_NUMBER(_withheld_after_a_year(down), 10);
	CHECK_NUMBER(_withheld_after_a_year(
			     (struct node_status){ .has_registered = true }),
		     10);
	CHECK_NUMBER(_withheld_after_a_year(
			     (struct node_status){ .is_deleted = true }),
		     0);
	CHECK_NUMBER(_withheld_after_a_year(
			     (struct node_status){ .booted_at = start - 1 }),
		     10);
	CHECK_NUMBER(_withheld_after_a_year((struct node_status){
			     .booted_at = start + SECONDS(90) }),
		     0);
	CHECK_NUMBER(_withheld_after_a_year(
			     (struct node_status){ .forgotten_at = start - 1 }),
		     10);
	CHECK_NUMBER(_withheld_after_a_year(
			     (struct node_status){ .forgotten_at = start + 1 }),
		     0);
}

static const char *_problem(const char *original, size_t length)
{
	char *text = memcpy(mem_zeroed(length + 1, 1), original, length);
	struct saved_runs runs;
	int line;
	const char *problem = state_parse(text, length, 0, &runs, &line);

	CHECK(!problem || !runs.count);
	state_free_runs(&runs);
	free(text);
	return problem;
}

static void _version_1(void)
{
	char text[] = VERSION_1, *written;
	struct saved_runs runs;
	int line;

	_lose_a_job();
	free(ledger.config.text);
	ledger.config.text = NULL;
	written = state_format(&ledger, 0);
	CHECK_TEXT(written, VERSION_1);
	free(written);

	CHECK_TEXT(state_parse(text, strlen(text), SECONDS(2000), &runs, &line),
		   NULL);
	CHECK_NUMBER(runs.count, 1);
	for (const struct saved_run *run = runs.items;
	     run < runs.items + runs.count; run++) {
		CHECK((run->job_id == 12) &&
		      (run->started_at == SECONDS(1772350000)));
		CHECK_TEXT(run->tokens[0].tres, "license/abaqus");
		CHECK((run->tokens[0].count == 10) &&
		      (run->steps[0].sluid == UINT64_MAX));
		CHECK_TEXT(run->nodes[0].name, "n2");
		CHECK_NUMBER(run->nodes[0].silent_at, SECONDS(1772350060));
	}
	state_free_runs(&runs);
}

static void _no_damage_goes_unseen(void)
{
	char text[] = VERSION_1;
	size_t length = strlen(text);

	for (size_t cut = 0; cut < length; cut++)
		CHECK_TEXT(_problem(text, cut), "it is cut short");
	for (size_t bit = 0; bit < 8 * length; bit++) {
		text[bit / 8] ^= 1 << (bit % 8);
		CHECK(_problem(text, length));
		text[bit / 8] ^= 1 << (bit % 8);
	}
	text[strlen("releasable_state ")] = '2';
	CHECK_TEXT(_problem(text, length), "it is from a later version");
}

int main(void)
{
	_only_evidence_frees_the_tokens();
	_version_1();
	_no_damage_goes_unseen();
	ledger_free(&ledger);
	return failed_checks > 0;
}
