/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "node_config.h"

#include "src/common/env.h"

#include "common/config_file.h"
#include "kept_hooks.h"
#include "text_file.h"

#define KEPT_FILE "releasable_hooks"

/* Several steps may do this at once. */
static void _replace_kept(const char *path, const char *text)
{
	char *draft = xstrdup_printf("%s.XXXXXX", path);
	int fd = mkostemp(draft, O_CLOEXEC);

	if ((fd < 0) || (dprintf(fd, "%s", text) < 0) || fsync(fd) ||
	    rename(draft, path)) {
		TELL("cannot write %s, so a mistake in " CONFIG_FILE_NAME
		     " could lose its hooks: %m",
		     path);
		if (fd >= 0)
			unlink(draft);
	}
	if (fd >= 0)
		close(fd);
	xfree(draft);
}

static void _tell_mistake(const char *path, const struct conf_error *mistake,
			  bool has_kept)
{
	char *text = conf_describe(path, mistake);

	TELL("%s; %s", text,
	     has_kept ? "the hooks of the last good file stay in force" :
			"no node hook runs");
	free(text);
}

static bool _load(struct config *config, bool tells)
{
	char *path = get_extra_conf_path(CONFIG_FILE_NAME);
	char *kept_path = xstrdup_printf("%s/" KEPT_FILE, conf->spooldir);
	char *before = text_file_read(kept_path),
	     *parsed = mem_copy_string(before);
	struct config kept = { 0 };
	struct conf_error mistake;
	bool has_kept = parsed && kept_hooks_parse(parsed, &kept);
	bool is_good = config_file_read(config, path, &mistake);

	if (is_good) {
		char *after;

		kept_hooks_carry_over(config, &kept);
		after = kept_hooks_format(config);
		if (xstrcmp(after, before))
			_replace_kept(kept_path, after);
		free(after);
		config_free(&kept);
	} else {
		if (tells)
			_tell_mistake(path, &mistake, has_kept);
		config_free(config);
		*config = kept;
	}
	free(parsed);
	free(before);
	xfree(kept_path);
	xfree(path);
	return is_good || has_kept;
}

extern bool node_config_load(struct config *config)
{
	return _load(config, true);
}

extern void node_config_keep(struct config *config)
{
	/* A node that runs many steps would fill its log. */
	_load(config, running_in_slurmd());
}

extern void node_config_export_path(stepd_step_rec_t *step)
{
	char *path = get_extra_conf_path(CONFIG_FILE_NAME);

	env_array_overwrite(&step->env, "RELEASABLE_NODE_CONF", path);
	xfree(path);
}
