/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "tracker.h"

#include "src/common/plugin.h"

struct tracker tracker;

static const char *symbols[] = {
	"proctrack_p_create",
	"proctrack_p_add",
	"proctrack_p_signal",
	"proctrack_p_destroy",
	"proctrack_p_find",
	"proctrack_p_has_pid",
	"proctrack_p_wait",
	"proctrack_p_get_pids",
#if HAVE_WAIT_FOR_ANY_TASK
	"proctrack_p_wait_for_any_task",
#endif
};

static plugin_context_t *context;

extern bool tracker_load(void)
{
	context = plugin_context_create("proctrack", "proctrack/" WRAPPED,
					(void **) &tracker, symbols,
					sizeof(symbols));
	return context;
}

extern void tracker_unload(void)
{
	if (context)
		plugin_context_destroy(context);
	context = NULL;
}

extern int tracker_list(uint64_t id, pid_t **pids, int *count)
{
	pid_t own = getpid();
	int kept = 0, rc;

	*pids = NULL;
	*count = 0;
	rc = tracker.get_pids(id, pids, count);
	for (int i = 0; i < *count; i++)
		if ((*pids)[i] != own)
			(*pids)[kept++] = (*pids)[i];
	/* Slurm frees no list that is empty. */
	if (!(*count = kept))
		xfree(*pids);
	return rc;
}
