/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "common/conf_values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DAY (24 * 60 * 60)
#define LONGEST_SECONDS (365 * DAY)

static bool _parse_seconds(const char *value, int64_t *seconds)
{
	const char *dash = strchr(value, '-');
	int64_t days = 0, part;
	int parts = 0;

	if (dash) {
		if (!text_to_number(value, dash - value, 365, &days))
			return false;
		value = dash + 1;
	}
	*seconds = 0;
	do {
		size_t length = strcspn(value, ":");

		if ((++parts > 3) ||
		    !text_to_number(value, length, LONGEST_SECONDS, &part))
			return false;
		*seconds = (*seconds * 60) + part;
		value += length;
	} while (*value++);

	*seconds += days * DAY;
	return (!dash || (parts == 3)) && (*seconds <= LONGEST_SECONDS);
}

extern bool conf_duration(const struct conf_pair *pair, int least_seconds,
			  msec_t *duration, struct conf_error *error)
{
	int64_t seconds;

	if (!_parse_seconds(pair->value, &seconds) || (seconds < least_seconds))
		return conf_fail(error, pair->line,
				 "%s must be seconds or [D-]HH:MM:SS, from %d "
				 "s to a year, not \"%.40s\"",
				 pair->key, least_seconds, pair->value);
	*duration = SECONDS(seconds);
	return true;
}

static bool _is_unlimited(const char *value)
{
	return !strcasecmp(value, "UNLIMITED") ||
	       !strcasecmp(value, "INFINITE");
}

extern bool conf_time_limit(const struct conf_pair *pair, msec_t *duration,
			    struct conf_error *error)
{
	int64_t seconds;

	if (_is_unlimited(pair->value))
		*duration = NEVER;
	else if (_parse_seconds(pair->value, &seconds))
		*duration = SECONDS(seconds);
	else
		return conf_fail(error, pair->line,
				 "%s must be seconds or [D-]HH:MM:SS, from 0 s "
				 "to a year, or UNLIMITED, not \"%.40s\"",
				 pair->key, pair->value);
	return true;
}

extern bool conf_count(const struct conf_pair *pair, int64_t *count,
		       struct conf_error *error)
{
	if (_is_unlimited(pair->value)) {
		*count = INT64_MAX;
		return true;
	}
	return text_to_number(pair->value, strlen(pair->value), INT32_MAX,
			      count) ||
	       conf_fail(error, pair->line,
			 "%s must be a whole number up to %d, or UNLIMITED, "
			 "not \"%.40s\"",
			 pair->key, INT32_MAX, pair->value);
}

extern bool conf_number(const struct conf_pair *pair, int64_t *number,
			struct conf_error *error)
{
	*number = 0;
	return !pair->value[0] ||
	       text_to_number(pair->value, strlen(pair->value), INT32_MAX,
			      number) ||
	       conf_fail(error, pair->line,
			 "%s must be a whole number up to %d, not \"%.40s\"",
			 pair->key, INT32_MAX, pair->value);
}

extern bool conf_word(const struct conf_pair *pair, char **word,
		      struct conf_error *error)
{
	for (const char *c = pair->value; *c; c++)
		if (!isgraph((unsigned char) *c))
			return conf_fail(
				error, pair->line,
				"%s must be ASCII with no blank, not \"%.40s\"",
				pair->key, pair->value);
	free(*word);
	*word = pair->value[0] ? mem_copy_string(pair->value) : NULL;
	return true;
}

extern bool conf_server(const struct conf_pair *pair, char **address,
			bool *is_none, struct conf_error *error)
{
	if ((*is_none = !strcasecmp(pair->value, "None"))) {
		free(*address);
		*address = NULL;
		return true;
	}
	if (pair->value[0] &&
	    (!strchr(pair->value, '@') || (pair->value[0] == '-')))
		return conf_fail(error, pair->line,
				 "%s must be PORT@HOST, a list of those, or "
				 "None, not \"%.40s\"",
				 pair->key, pair->value);
	return conf_word(pair, address, error);
}

extern bool conf_either(const struct conf_pair *pair, const char *no,
			const char *yes, bool *choice, struct conf_error *error)
{
	*choice = !strcasecmp(pair->value, yes);
	return *choice || !strcasecmp(pair->value, no) ||
	       conf_fail(error, pair->line,
			 "%s must be %s or %s, not \"%.40s\"", pair->key, no,
			 yes, pair->value);
}

extern bool conf_path(const struct conf_pair *pair, char **path,
		      struct conf_error *error)
{
	if (pair->value[0] && (pair->value[0] != '/'))
		return conf_fail(error, pair->line,
				 "%s must be an absolute path, not \"%.40s\"",
				 pair->key, pair->value);
	free(*path);
	*path = pair->value[0] ? mem_copy_string(pair->value) : NULL;
	return true;
}

static bool _is_device(const char *name)
{
	static const char *const devices[] = { "gpu", "mps", "shard", "nic" };
	size_t length = strcspn(name, ":");

	for (size_t i = 0; i < LENGTH(devices); i++)
		if ((strlen(devices[i]) == length) &&
		    !strncasecmp(name, devices[i], length))
			return true;
	return false;
}

extern bool conf_check_name(const char *name, bool is_gres, int line,
			    struct conf_error *error)
{
	size_t longest = RESOURCE_MAX_NAME - strlen(GRES_PREFIX LICENSE_PREFIX);
	const char *colon = strchr(name, ':');

	if (!*name)
		return conf_fail(error, line, "a resource has no name");
	if (strlen(name) > longest)
		return conf_fail(
			error, line,
			"the name \"%.20s...\" is longer than %zu bytes", name,
			longest);
	for (const char *c = name; *c; c++)
		if (!isgraph((unsigned char) *c) || strchr("=[]\"|;*", *c))
			return conf_fail(
				error, line,
				"\"%s\" is not a name that Slurm gives "
				"a resource",
				name);
	if (colon && (!is_gres || strchr(colon + 1, ':')))
		return conf_fail(error, line,
				 "name \"%s\" without a count; the count "
				 "belongs in slurm.conf",
				 name);
	if (is_gres && _is_device(name))
		return conf_fail(error, line,
				 "%s has device files, which a suspended job "
				 "keeps using; only count-only GRES can be "
				 "released",
				 name);
	return true;
}
