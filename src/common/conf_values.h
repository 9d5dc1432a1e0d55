/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kinds of value in releasable.conf. Each fills `error` if it fails. */
#ifndef RELEASABLE_CONF_VALUES_H
#define RELEASABLE_CONF_VALUES_H

#include "common/conf_syntax.h"

#define RESOURCE_MAX_NAME 128
#define LICENSE_PREFIX "license/"
#define GRES_PREFIX "gres/"

/* Seconds, MM:SS, HH:MM:SS or D-HH:MM:SS. */
extern bool conf_duration(const struct conf_pair *pair, int least_seconds,
			  msec_t *duration, struct conf_error *error);

/* As conf_duration() from 0 s, or UNLIMITED, which gives NEVER. */
extern bool conf_time_limit(const struct conf_pair *pair, msec_t *duration,
			    struct conf_error *error);

/* A whole number, or UNLIMITED. */
extern bool conf_count(const struct conf_pair *pair, int64_t *count,
		       struct conf_error *error);

/* A whole number; an empty value gives 0. */
extern bool conf_number(const struct conf_pair *pair, int64_t *number,
			struct conf_error *error);

/* Printable ASCII with no blank. It replaces `*word`; an empty one leaves NULL.
 */
extern bool conf_word(const struct conf_pair *pair, char **word,
		      struct conf_error *error);

/* As conf_word(), for PORT@HOST, a list of those, or None. */
extern bool conf_server(const struct conf_pair *pair, char **address,
			bool *is_none, struct conf_error *error);

extern bool conf_either(const struct conf_pair *pair, const char *no,
			const char *yes, bool *choice,
			struct conf_error *error);

/* An absolute path, which replaces `*path`; an empty value leaves NULL. */
extern bool conf_path(const struct conf_pair *pair, char **path,
		      struct conf_error *error);

extern bool conf_check_name(const char *name, bool is_gres, int line,
			    struct conf_error *error);

#endif
