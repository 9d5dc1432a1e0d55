/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "check.h"
#include "common/config.h"

static struct config config;
static struct conf_error error;

static bool _parse(const char *text)
{
	config_free(&config);
	error = (struct conf_error){ 0 };
	return config_parse(&config, text, strlen(text), &error);
}

static void _defaults(void)
{
	const struct resource *abaqus;

	CHECK(_parse("LicenseName=abaqus\nGresName=license:ansys"));
	abaqus = config_find(&config, "license/abaqus");
	CHECK_NUMBER(config.mode, MODE_ENFORCE);
	CHECK_NUMBER(abaqus->release_delay, 0);
	CHECK_NUMBER(abaqus->down_node_delay, NEVER);
	CHECK_NUMBER(abaqus->release_timeout, SECONDS(300));
	CHECK_NUMBER(abaqus->hook_timeout, SECONDS(300));
	CHECK_NUMBER(abaqus->max_suspends, INT64_MAX);
	CHECK_NUMBER(abaqus->max_suspend_time, NEVER);
	CHECK(!abaqus->proceed && !abaqus->suspend_interactive);
	CHECK(config_find(&config, "gres/license:ansys")->is_gres);
	CHECK(_parse("") && !config.resource_count);
}

static void _same_however_saved(void)
{
	static const char *const files[] = {
		"Mode=Observe\nLicenseName=a@b ReleaseTimeout=90 "
		"PreResume=\"/x y\"\n",
		"\xef\xbb\xbfMode=Observe\r\n\r\nLicenseName=a@b "
		"ReleaseTimeout=90 PreResume=\"/x y\"\r\n",
		"  mode=OBSERVE # "
		"why\n\n\tlicensename=a@b\treleasetimeout=1:30 PRERESUME=\"/x "
		"y\"",
		"# old Mac\rMode=Observe\rLicenseName=a@b \\\r "
		"ReleaseTimeout=90 PreResume=\"/x y\"\r",
		"Mode=Observe\xc2\xa0\nLicenseName=a@b\xc2\xa0ReleaseTimeout="
		"90 PreResume=\"/x\xc2\xa0y\"",
		"Version=1 Mode = Observe\nLicenseName=a@b \\\r\n "
		"ReleaseTimeout= 00:01:30 \\ # more\n PreResume=\"/x y\" \\",
		"LicenseName=default PreResume=\"/x y\" "
		"PostCancel=/z\nMode=Observe\nLicenseName=a@b PostCancel= "
		"ReleaseTimeout=0-0:1:30",
	};

	for (size_t i = 0; i < LENGTH(files); i++) {
		if (!_parse(files[i])) {
			FAIL("file %zu, line %d: %s", i, error.line,
			     error.cause);
			continue;
		}
		CHECK_NUMBER(config.mode, MODE_OBSERVE);
		CHECK_NUMBER(config.resource_count, 1);
		CHECK_TEXT(config.resources[0]->tres, "license/a@b");
		CHECK_NUMBER(config.resources[0]->release_timeout, SECONDS(90));
		CHECK_TEXT(config.resources[0]->hooks[HOOK_PRE_RESUME], "/x y");
		CHECK_TEXT(config.resources[0]->hooks[HOOK_POST_CANCEL], NULL);
	}
}

static void _default_lines(void)
{
	CHECK(_parse("LicenseName=early\n"
		     "LicenseName=DEFAULT MinRunTime=5 Interactive=suspend\n"
		     "LicenseName=DEFAULT OnReleaseFailure=Proceed\n"
		     "LicenseName=a,b MaxSuspends=2 PreSuspend=/h\\#1\n"
		     "GresName=g\n"));
	CHECK_NUMBER(config_find(&config, "license/early")->min_run_time, 0);
	CHECK_NUMBER(config_find(&config, "license/b")->min_run_time,
		     SECONDS(5));
	CHECK_NUMBER(config_find(&config, "license/b")->max_suspends, 2);
	CHECK(config_find(&config, "license/a")->proceed);
	CHECK(config_find(&config, "license/a")->suspend_interactive);
	CHECK_TEXT(config_find(&config, "license/a")->hooks[HOOK_PRE_SUSPEND],
		   "/h#1");
	CHECK_NUMBER(config_find(&config, "gres/g")->min_run_time, 0);
}

static void _mistakes(void)
{
	static const struct {
		const char *text;
		int line;
		const char *cause;
	} mistakes[] = {
		{ "\nLicenceName=a", 2, "did you mean LicenseName?" },
		{ "LicenseName=a \\\n ReleseDelay=1", 2,
		  "did you mean ReleaseDelay?" },
		{ "Color=red", 1, "unknown key \"Color\"" },
		{ "LicenseName=a\nGresName=gpu:a100", 2, "device files" },
		{ "LicenseName=a:10", 1, "without a count" },
		{ "LicenseName=a,", 1, "no name" },
		{ "LicenseName=a[1]", 1, "not a name" },
		{ "LicenseName=a\nLicenseName=a", 2,
		  "already named on line 1" },
		{ "LicenseName=a ReleaseTimeout=0", 1, "must be seconds" },
		{ "LicenseName=a ReleaseDelay=-1", 1, "must be seconds" },
		{ "LicenseName=a ReleaseDelay=5m", 1, "must be seconds" },
		{ "LicenseName=a MinRunTime=99999999999999999999", 1,
		  "must be seconds" },
		{ "LicenseName=a ReleaseDelay=300", 1,
		  "less than its ReleaseTimeout" },
		{ "LicenseName=a MaxSuspends=few", 1, "whole number" },
		{ "LicenseName=a Interactive=yes", 1, "Exempt or Suspend" },
		{ "LicenseName=a PreResume=hook", 1, "absolute path" },
		{ "LicenseName=a PreResume=/hook now", 1, "double quotes" },
		{ "LicenseName=a PreResume=\"/hook\n", 1, "no closing quote" },
		{ "LicenseName=a\nPreResume=/hook", 2, "belongs on a line" },
		{ "LicenseName=a Mode=Observe", 1, "line of its own" },
		{ "LicenseName=a GresName=b", 1, "line of its own" },
		{ "Mode=Off", 1, "Enforce, Observe or Quiesce" },
		{ "Version=2", 1, "reads Version=1" },
		{ "LicenseName=a\x01", 1, "control character" },
		{ "\r\r\nLicenseName=a\xc2", 3, "0xc2 is not ASCII" },
		{ "LicenseName=a DownNodeDelay=never", 1, "or UNLIMITED" },
		{ "LicenseName=a MaxSuspendTime=2h", 1, "or UNLIMITED" },
		{ "LicenseName=a:10\noops", 1, "without a count" },
	};

	for (size_t i = 0; i < LENGTH(mistakes); i++) {
		CHECK(!_parse(mistakes[i].text));
		CHECK_NUMBER(error.line, mistakes[i].line);
		CHECK_CONTAINS(error.cause, mistakes[i].cause);
		CHECK_NUMBER(config.resource_count, 0);
	}
	CHECK(!_parse("EventLog=/log\nLicenseName=a\nOops=1"));
	CHECK_TEXT(config.event_log, "/log");
}

static void _limits(void)
{
	struct text text = { 0 };

	for (int i = 0; i < CONFIG_MAX_RESOURCES; i++)
		text_add(&text, "LicenseName=l%d\n", i);
	CHECK(_parse(text.chars));
	text_add(&text, "LicenseName=more\n");
	CHECK(!_parse(text.chars));
	CHECK_CONTAINS(error.cause, "more than 256");

	text.length = 0;
	text_add(&text, "EventLog=/%0*d", CONF_MAX_VALUE, 0);
	CHECK(!_parse(text.chars));
	CHECK_CONTAINS(error.cause, "longer than 32768");
	text_add(&text, "%*s", CONFIG_MAX_BYTES, "");
	CHECK(!_parse(text.chars));
	CHECK_CONTAINS(error.cause, "larger than");
	free(text.chars);
}

int main(void)
{
	_defaults();
	_same_however_saved();
	_default_lines();
	_mistakes();
	_limits();
	config_free(&config);
	return failed_checks > 0;
}
