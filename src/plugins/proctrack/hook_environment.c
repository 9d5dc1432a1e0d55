/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "hook_environment.h"

#include <fnmatch.h>

#define RENAMED "RELEASABLE_ENV_"

/* An environment that is too large would make execve() fail. */
#define LONGEST_NAME 256
#define MOST_VARIABLES 4096
#define MOST_BYTES (512 * 1024)

/* docs/hooks.md lists these. */
/* clang-format off */
static const char *const renamed[] = {
	/* The loader and the C library. */
	"PATH", "LD_*", "GLIBC_*", "MALLOC_*", "GCONV_PATH", "GETCONF_DIR",
	"HOSTALIASES", "LOCALDOMAIN", "RES_OPTIONS", "RESOLV_*", "TMPDIR",
	"TZDIR", "LANG", "LANGUAGE", "LC_*", "LOCPATH", "NLSPATH",
	/* Shells, and the tools that scripts use. */
	"BASH*", "ENV", "SHELLOPTS", "IFS", "PS4", "CDPATH", "GLOBIGNORE",
	"EXECIGNORE", "FUNCNEST", "TMOUT", "POSIXLY_CORRECT", "FPATH",
	"ZDOTDIR", "GREP_OPTIONS", "AWKPATH", "AWKLIBPATH",
	/* Interpreters. */
	"PYTHON*", "PERL*", "RUBY*", "LUA_*", "TCL*", "NODE_OPTIONS",
	"NODE_PATH", "CLASSPATH", "*JAVA*_OPTIONS",
	/* Slurm's commands, and ours. */
	"SLURM_CONF*", "SLURM_CLUSTERS", "SLURM_JWT", "SLURM_TIME_FORMAT",
	"SCONTROL_*", "SQUEUE_*", "SINFO_*", "SCANCEL_*", "RELEASABLE_*",
};
/* clang-format on */

static bool _is_renamed(const char *name)
{
	for (size_t i = 0; i < LENGTH(renamed); i++)
		if (!fnmatch(renamed[i], name, 0))
			return true;
	return false;
}

/* Returns how many bytes that added. */
static size_t _inherit(struct hook_call *call, const char *variable)
{
	char other_name[sizeof(RENAMED) + LONGEST_NAME];
	const char *name = other_name + strlen(RENAMED);
	size_t length = strcspn(variable, "=");

	if (!length || !variable[length] || (length > LONGEST_NAME))
		return 0;
	snprintf(other_name, sizeof(other_name), RENAMED "%.*s", (int) length,
		 variable);
	hook_call_set(call, _is_renamed(name) ? other_name : name,
		      variable + length + 1);
	return strlen(call->environment[call->variable_count - 1]);
}

extern void hook_environment_set(struct hook_call *call, char *const *of_job,
				 const struct server_settings *server)
{
	size_t bytes = 0;

	for (size_t i = 0; of_job && of_job[i] && (i < MOST_VARIABLES) &&
			   (bytes < MOST_BYTES);
	     i++)
		bytes += _inherit(call, of_job[i]);
	hook_call_set(call, "PATH", SLURM_PREFIX "/bin:" HOOK_SYSTEM_PATH);
	hook_call_set(call, "SLURM_CONF", conf->conffile);
	hook_call_set(call, "RELEASABLE_NODE", conf->node_name);
	hook_call_set(call, "RELEASABLE_SERVER", server->address);
	hook_call_set(call, "RELEASABLE_FEATURE",
		      server->address ? server->feature : NULL);
	hook_call_set(call, "RELEASABLE_STATUS_PROGRAM",
		      server->address ? server->status_program : NULL);
}
