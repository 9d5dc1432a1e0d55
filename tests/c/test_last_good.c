/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What controller and nodes keep of a releasable.conf that has changed. */
#include "check.h"
#include "core/state/earlier_hooks.h"
#include "core/state/state_format.h"
#include "plugins/proctrack/kept_hooks.h"
#include "small_ledger.h"

#define EARLIER "# 100%41 \0 \xff\r\nLicenseName=abaqus PreResume=\"/old x\"\n"

static struct config earlier;

static void _parse(struct config *config, const char *text, size_t length)
{
	struct conf_error error;

	CHECK(config_parse(config, text, length, &error));
}

static struct holder *_suspended_with_earlier(void)
{
	struct holder *holder;

	ledger_set_up(10);
	holder = start_job(12, 1, 10);
	earlier_hooks_restore(holder, &earlier);
	CHECK(!holder->suspended_with);
	suspend_job(holder);
	earlier_hooks_restore(holder, &earlier);
	CHECK(holder->settings.has_hook[HOOK_PRE_RESUME]);
	holder->hook_run.hook = HOOK_PRE_RESUME;
	return holder;
}

static void _state_file_keeps_every_byte(void)
{
	const struct saved_configs *configs;
	struct saved_runs runs;
	char *text;
	int line;

	_suspended_with_earlier();
	text = state_format(&ledger, 0);
	CHECK_TEXT(state_parse(text, strlen(text), 0, &runs, &line), NULL);
	configs = &runs.configs;
	CHECK_TEXT(configs->last_good.text, ledger.config.text);
	CHECK_NUMBER(configs->earlier_count, 1);
	for (size_t i = 0; i < configs->earlier_count; i++) {
		const struct saved_config *saved = &configs->earlier[i];

		CHECK_NUMBER(saved->length, sizeof(EARLIER) - 1);
		CHECK(!memcmp(saved->text, EARLIER, saved->length));
		CHECK((saved->job_count == 1) && (saved->job_ids[0] == 12));
	}
	state_free_runs(&runs);
	free(text);
}

static void _an_earlier_pre_resume_strands_no_job(void)
{
	struct holder *holder = _suspended_with_earlier();

	earlier_hooks_failed(&ledger, holder, false);
	CHECK(!holder->settings.has_hook[HOOK_PRE_RESUME]);

	holder = _suspended_with_earlier();
	earlier_hooks_failed(&ledger, holder, true);
	ledger_set_time(&ledger,
			ledger.now + holder->settings.release_timeout - 1);
	earlier_hooks_failed(&ledger, holder, true);
	CHECK(holder->settings.has_hook[HOOK_PRE_RESUME]);
	ledger_set_time(&ledger, ledger.now + 1);
	earlier_hooks_failed(&ledger, holder, true);
	CHECK(!holder->settings.has_hook[HOOK_PRE_RESUME]);
	CHECK_NUMBER(take_effects(EFFECT_SAVE_STATE_FILE), 1);
}

/* A node reads `text`. Returns the PostResume that it then has for license a.
 */
static const char *_node_reads(struct config *kept, const char *text)
{
	const struct resource *resource;
	struct config config;
	char *saved;

	_parse(&config, text, strlen(text));
	kept_hooks_carry_over(&config, kept);
	saved = kept_hooks_format(&config);
	config_free(&config);
	config_free(kept);
	CHECK(kept_hooks_parse(saved, kept));
	free(saved);
	resource = config_find(kept, "license/a");
	return resource ? resource->hooks[HOOK_POST_RESUME] : NULL;
}

static void _a_misspelled_name_keeps_a_nodes_hooks(void)
{
	static const char good[] = "LicenseName=a PostResume=\"/x 5%\"\n"
				   "LicenseName=b";
	struct config kept = { 0 };

	CHECK_TEXT(_node_reads(&kept, good), "/x 5%");
	CHECK_NUMBER(kept.resources[0]->pre_suspend_timeout, SECONDS(100));
	CHECK_NUMBER(kept.resources[0]->hook_timeout, SECONDS(300));
	CHECK_TEXT(kept.resources[0]->hooks[HOOK_PRE_SUSPEND], NULL);
	CHECK_TEXT(_node_reads(&kept, "LicenseName=aa,b"), "/x 5%");
	CHECK_TEXT(_node_reads(&kept, "LicenseName=aa,b"), "/x 5%");
	CHECK_TEXT(_node_reads(&kept, "LicenseName=a,b"), NULL);
	CHECK_NUMBER(kept.resource_count, 2);

	_node_reads(&kept, good);
	CHECK_TEXT(_node_reads(&kept, "LicenseName=b"), NULL);
	config_free(&kept);
}

static void _a_node_keeps_the_server_for_its_hooks(void)
{
	char without[] = "releasable_hooks 1\nnamed license/a /x 1  2\nend\n";
	struct config kept = { 0 };

	_node_reads(&kept, "LicenseName=a Server=1@h StatusProgram=/s");
	_node_reads(&kept, "LicenseName=misspelled");
	CHECK_TEXT(config_find(&kept, "license/a")->server.address, "1@h");
	CHECK_TEXT(config_find(&kept, "license/a")->server.feature, "a");
	CHECK_TEXT(config_find(&kept, "license/a")->server.status_program,
		   "/s");
	config_free(&kept);

	CHECK(kept_hooks_parse(without, &kept));
	CHECK_TEXT(kept.resources[0]->server.address, NULL);
	config_free(&kept);
}

static void _a_nodes_file_that_is_cut_short_is_unusable(void)
{
	char *whole = kept_hooks_format(&earlier);
	struct config kept;

	for (size_t length = 0; length < strlen(whole) - 1; length++) {
		char *text = strndup(whole, length);

		CHECK(!kept_hooks_parse(text, &kept) && !kept.resource_count);
		free(text);
	}
	free(whole);
}

int main(void)
{
	_parse(&earlier, EARLIER, sizeof(EARLIER) - 1);
	_state_file_keeps_every_byte();
	_an_earlier_pre_resume_strands_no_job();
	_a_misspelled_name_keeps_a_nodes_hooks();
	_a_node_keeps_the_server_for_its_hooks();
	_a_nodes_file_that_is_cut_short_is_unusable();
	ledger_free(&ledger);
	config_free(&earlier);
	return failed_checks > 0;
}
