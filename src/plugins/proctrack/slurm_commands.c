/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm_commands.h"

#include <dirent.h>

static const char *const commands[] = {
	"sacct",   "sacctmgr", "salloc", "sbatch", "sbcast",
	"scancel", "scontrol", "sinfo",	 "sprio",  "squeue",
	"srun",	   "sshare",   "sstat",
};

static FILE *_open(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

static bool _is_command(pid_t pid)
{
	FILE *file = _open(pid, "comm");
	bool found = false;
	char name[16];

	if (!file)
		return false;
	if (fscanf(file, "%15s", name) == 1)
		for (size_t i = 0; i < LENGTH(commands); i++)
			found |= !strcmp(name, commands[i]);
	fclose(file);
	return found;
}

static bool _is_daemon_port(unsigned port)
{
	unsigned first = slurm_conf.slurmctld_port;

	return ((port >= first) &&
		(port < first + MAX(slurm_conf.slurmctld_port_count, 1))) ||
	       (port == slurm_conf.slurmd_port) || (port == conf->port) ||
	       (port && (port == slurm_conf.accounting_storage_port));
}

static bool _has_socket(pid_t pid, unsigned long inode)
{
	char path[64];
	struct dirent *entry;
	bool found = false;
	DIR *folder;

	snprintf(path, sizeof(path), "/proc/%d/fd", pid);
	if (!(folder = opendir(path)))
		return false;
	while (!found && (entry = readdir(folder))) {
		char link[64] = "", wanted[64];

		snprintf(wanted, sizeof(wanted), "socket:[%lu]", inode);
		found = (readlinkat(dirfd(folder), entry->d_name, link,
				    sizeof(link) - 1) > 0) &&
			!strcmp(link, wanted);
	}
	closedir(folder);
	return found;
}

/* A table lists the whole node's connections; proc(5) has its columns. */
static bool _is_connected(pid_t pid, const char *table)
{
	FILE *file = _open(pid, table);
	unsigned long inode;
	bool found = false;
	char line[512];
	unsigned port;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = (sscanf(line,
				"%*s %*s %*[0-9A-F]:%x %*s %*s %*s %*s %*s %*s "
				"%lu",
				&port, &inode) == 2) &&
			inode && _is_daemon_port(port) &&
			_has_socket(pid, inode);
	fclose(file);
	return found;
}

extern int slurm_commands_in_request(pid_t *pids, int count)
{
	int found = 0;

	for (int i = 0; i < count; i++)
		if (_is_command(pids[i]) &&
		    (_is_connected(pids[i], "net/tcp") ||
		     _is_connected(pids[i], "net/tcp6")))
			pids[found++] = pids[i];
	return found;
}
