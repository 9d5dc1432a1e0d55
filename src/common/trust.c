/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/trust.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_LINKS 40

static const char *_flaw(const struct stat *status, uid_t trusted_uid)
{
	/* In a sticky folder, others cannot replace what they do not own. */
	bool is_sticky =
		S_ISDIR(status->st_mode) && (status->st_mode & S_ISVTX);

	if (status->st_uid && (status->st_uid != trusted_uid))
		return "belongs to neither root nor SlurmUser";
	if (S_ISLNK(status->st_mode) || is_sticky)
		return NULL;
	if (status->st_mode & S_IWOTH)
		return "is writable by others";
	if ((status->st_mode & S_IWGRP) && status->st_gid)
		return "is writable by its group";
	return NULL;
}

/* Replaces the link that `path` ends in at `end` with its target. */
static bool _follow(char *path, size_t end)
{
	char link[PATH_MAX], target[PATH_MAX], joined[PATH_MAX];
	ssize_t length;
	int folder = 0;

	snprintf(link, sizeof(link), "%.*s", (int) end, path);
	if ((length = readlink(link, target, sizeof(target) - 1)) <= 0)
		return false;
	target[length] = '\0';
	if (target[0] != '/')
		folder = strrchr(link, '/') + 1 - link;
	errno = ENAMETOOLONG;
	if (snprintf(joined, sizeof(joined), "%.*s%s%s", folder, link, target,
		     path + end) >= (int) sizeof(joined))
		return false;
	strcpy(path, joined);
	return true;
}

extern bool trust_program(const char *path, uid_t trusted_uid, char *problem,
			  size_t problem_size)
{
	char whole[PATH_MAX], part[PATH_MAX];
	const char *flaw = NULL;
	struct stat status;
	size_t end = 1;
	int links = 0;

	snprintf(whole, sizeof(whole), "%s", path);
	for (;;) {
		snprintf(part, sizeof(part), "%.*s", (int) end, whole);
		if (lstat(part, &status))
			flaw = (errno == ENOENT) ? "is missing" :
						   strerror(errno);
		if (flaw || (flaw = _flaw(&status, trusted_uid)))
			break;

		if (S_ISLNK(status.st_mode)) {
			if ((++links > MAX_LINKS) || !_follow(whole, end)) {
				flaw = "is a link that cannot be followed";
				break;
			}
			end = 1;
		} else if (whole[end]) {
			end += 1 + strcspn(whole + end + 1, "/");
		} else {
			if (!S_ISREG(status.st_mode) ||
			    !(status.st_mode & 0111))
				flaw = "is not executable";
			break;
		}
	}

	if (flaw)
		snprintf(problem, problem_size, "was refused: %.150s %s", part,
			 flaw);
	return !flaw;
}
