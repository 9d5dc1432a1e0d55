/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Real programs, in a private folder. */
#include <sys/stat.h>
#include <unistd.h>

#include "check.h"
#include "common/hook_call.h"

static char folder[] = "/tmp/releasable-test-XXXXXX";
static char hook[64], link_path[64], inner[64];
static struct program_result result;

static void _write(const char *path, const char *script, mode_t mode)
{
	FILE *file = fopen(path, "w");

	fprintf(file, "#!/bin/sh\n%s\n", script);
	fclose(file);
	chmod(path, mode);
}

static void _run(const char *command, msec_t time_limit)
{
	struct program program = { .trusted_uid = getuid() };
	struct hook_call call = {
		.hook = "Test",
		.command = mem_copy_string(command),
		.time_limit = time_limit,
		.job_name = mem_copy_string("$(echo no) 'a'\nb"),
	};

	hook_call_set(&call, "RELEASABLE_JOB_NAME",
		      "from the user's environment");
	hook_call_run(&call, NULL, &program, &result);
	hook_call_free(&call);
}

static void _run_script(const char *script, msec_t time_limit)
{
	_write(hook, script, 0755);
	_run(hook, time_limit);
}

static void _status_and_output(void)
{
	char command[128];

	_run_script("printf %s \"$RELEASABLE_JOB_NAME\"; echo oh >&2; exit 3",
		    SECONDS(60));
	CHECK(result.exited && (result.status == 3));
	CHECK_TEXT(result.out, "$(echo no) 'a'\nb");
	CHECK_TEXT(result.err, "oh\n");

	_write(hook, "printf '<%s>' \"$@\"", 0755);
	snprintf(command, sizeof(command), "%s  a;b $HOME", hook);
	_run(command, SECONDS(60));
	CHECK_TEXT(result.out, "<a;b><$HOME>");

	_run_script("kill -TERM $$", SECONDS(60));
	CHECK(!result.exited);
	CHECK_CONTAINS(result.problem, "signal 15");
}

static void _limits(void)
{
	_run_script("exec sleep 600", 100);
	CHECK(!result.exited);
	CHECK_CONTAINS(result.problem, "timed out");

	_run_script("exec yes", SECONDS(60));
	CHECK_CONTAINS(result.problem, "printed more than");
	CHECK_NUMBER(strlen(result.out), PROGRAM_KEPT_OUTPUT);

	/* The child keeps the pipes open until they are closed on it. */
	_run_script("(while echo .; do sleep 1; done) & exit 0", SECONDS(60));
	CHECK(result.exited && !result.status);
}

static void _refused(const char *path, const char *problem)
{
	_run(path, SECONDS(60));
	CHECK(!result.exited);
	CHECK_CONTAINS(result.problem, problem);
}

static void _trust(void)
{
	char inner_hook[80];

	_refused(link_path, "is missing");
	_write(hook, "exit 0", 0644);
	_refused(hook, "is not executable");
	_write(hook, "exit 0", 0757);
	_refused(hook, "is writable by others");

	mkdir(inner, 0755);
	snprintf(inner_hook, sizeof(inner_hook), "%s/hook", inner);
	_write(inner_hook, "exit 0", 0755);
	CHECK(!symlink("inner/hook", link_path));
	_run(link_path, SECONDS(60));
	CHECK(result.exited && !result.status);
	chmod(inner, 0777);
	_refused(link_path, "inner is writable by others");

	unlink(link_path);
	CHECK(!symlink("link", link_path));
	_refused(link_path, "cannot be followed");
	unlink(inner_hook);
}

int main(void)
{
	if (!mkdtemp(folder))
		return 1;
	snprintf(hook, sizeof(hook), "%s/hook", folder);
	snprintf(link_path, sizeof(link_path), "%s/link", folder);
	snprintf(inner, sizeof(inner), "%s/inner", folder);

	_status_and_output();
	_limits();
	_trust();

	unlink(hook);
	unlink(link_path);
	rmdir(inner);
	rmdir(folder);
	return failed_checks > 0;
}
