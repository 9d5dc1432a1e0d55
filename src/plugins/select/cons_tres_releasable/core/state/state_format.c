/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/state_format.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define TITLE "releasable_state "
#define LAST_LINE "end %08" PRIx32 "\n"
#define LAST_LINE_LENGTH 13
#define MAX_WORDS 5
#define MAX_SECONDS 253402300799 /* the year 9999 */
#define MAX_COUNT (INT64_MAX >> 24) /* so that no sum can overflow */

/* zlib's, so that any language can check it. */
static uint32_t _crc32(const char *bytes, size_t length)
{
	uint32_t crc = UINT32_MAX;

	while (length--) {
		crc ^= (unsigned char) *bytes++;
		for (int bit = 0; bit < 8; bit++)
			crc = (crc >> 1) ^ ((crc & 1) ? 0xedb88320 : 0);
	}
	return ~crc;
}

static int64_t _epoch(msec_t moment, msec_t to_wall)
{
	return max64(0, (moment + to_wall) / 1000);
}

static void _add_run(struct text *text, const struct holder *holder,
		     msec_t to_wall)
{
	const struct process *process = &holder->process;

	text_add(text, "job %" PRIu32 " %" PRIu32 " %" PRId64 "\n",
		 holder->job_id, holder->info.restarts,
		 _epoch(holder->info.started_at, to_wall));
	for (size_t i = 0; i < holder->slurm_count; i++) {
		struct pool pool = holder->allocs[i].pool;
		const struct unconfirmed_node *node =
			process_find_node(process, pool.node);

		if (pool.resource->is_gres && !node)
			continue;
		text_add(text, "tokens %s %" PRId64, pool.resource->tres,
			 min64(holder->allocs[i].count, MAX_COUNT));
		if (pool.resource->is_gres)
			text_add(text, " %s %" PRIu32, node->name, pool.type);
		text_add(text, "\n");
	}
	for (size_t i = 0; i < process->step_count; i++)
		text_add(text, "step %" PRIu32 " %" PRIu32 " %" PRIu64 "\n",
			 process->steps[i].step_id,
			 process->steps[i].het_component,
			 process->steps[i].sluid);
	for (size_t i = 0; i < process->node_count; i++)
		text_add(text, "node %s %" PRId64 "\n", process->nodes[i].name,
			 _epoch(process->nodes[i].silent_at, to_wall));
}

static void _add_config(struct text *text, const char *key,
			const struct config *config)
{
	text_add(text, "%s ", key);
	text_add_word(text, config->text, config->length);
	text_add(text, "\n");
}

static void _add_mistake(struct text *text, const struct config *config)
{
	text_add(text, "mistake ");
	text_add_word(text, config->mistake_file, strlen(config->mistake_file));
	text_add(text, " %d ", config->mistake.line);
	text_add_word(text, config->mistake.cause,
		      strlen(config->mistake.cause));
	text_add(text, "\n");
}

/* Each once, and above the jobs that it has suspended. */
static void _add_earlier_configs(struct text *text, const struct ledger *ledger)
{
	bool *is_listed = mem_zeroed(ledger->holder_count + 1, sizeof(bool));

	for (size_t i = 0; i < ledger->holder_count; i++) {
		const struct config *config =
			ledger->holders[i]->suspended_with;

		/* A file that is too large to read would cost far more. */
		if (!config || is_listed[i] ||
		    (text->length > STATE_MAX_BYTES / 2))
			continue;
		_add_config(text, "earlier_conf", config);
		for (size_t j = i; j < ledger->holder_count; j++) {
			const struct holder *holder = ledger->holders[j];

			if (holder->suspended_with != config)
				continue;
			is_listed[j] = true;
			if (!holder->past_run)
				text_add(text, "suspended %" PRIu32 "\n",
					 holder->job_id);
		}
	}
	free(is_listed);
}

extern char *state_format(const struct ledger *ledger, msec_t to_wall)
{
	struct text text = { 0 };

	text_add(&text, TITLE "%d\n", STATE_VERSION);
	for (size_t i = 0; i < ledger->holder_count; i++)
		if (ledger->holders[i]->process.node_count)
			_add_run(&text, ledger->holders[i], to_wall);
	for (size_t i = 0; i < ledger->servers.view_count; i++) {
		const struct server_view *view = &ledger->servers.views[i];

		text_add(&text, "server %s %" PRId64 " %" PRId64 "\n",
			 view->resource->tres, view->total, view->outside);
	}
	if (ledger->config.text)
		_add_config(&text, "conf", &ledger->config);
	if (ledger->config.mistake_file)
		_add_mistake(&text, &ledger->config);
	_add_earlier_configs(&text, ledger);
	text_add(&text, LAST_LINE, _crc32(text.chars, text.length));
	return text.chars;
}

/* The words of one line. A number that cannot be read clears `is_good`. */
struct words {
	char *word[MAX_WORDS];
	size_t count;
	bool is_good;
};

static uint64_t _number(struct words *words, size_t index, uint64_t limit)
{
	const char *word = (index < words->count) ? words->word[index] : "";
	uint64_t number;

	errno = 0;
	number = strtoull(word, NULL, 10);
	if (*word && !word[strspn(word, "0123456789")] && !errno &&
	    (number <= limit))
		return number;
	words->is_good = false;
	return 0;
}

static const char *_name(struct words *words, size_t index)
{
	words->is_good &= (index < words->count) && *words->word[index];
	return words->is_good ? words->word[index] : "";
}

static void _parse_tokens(struct words *words, struct saved_run *run)
{
	struct saved_tokens tokens = { .tres = _name(words, 1) };

	tokens.count = _number(words, 2, MAX_COUNT);
	if (!strncmp(tokens.tres, GRES_PREFIX, strlen(GRES_PREFIX))) {
		tokens.node = _name(words, 3);
		tokens.type = _number(words, 4, UINT32_MAX);
	} else if (strncmp(tokens.tres, LICENSE_PREFIX,
			   strlen(LICENSE_PREFIX))) {
		words->is_good = false;
	}
	words->is_good &= tokens.count > 0;
	APPEND(run->tokens, run->token_count, tokens);
}

static struct saved_config _config(struct words *words)
{
	if (!(words->is_good = words->count > 1))
		return (struct saved_config){ 0 };
	return (struct saved_config){
		.text = words->word[1],
		.length = text_decode_word(words->word[1]),
	};
}

static void _parse_suspended(struct words *words, struct saved_configs *configs)
{
	struct saved_config *config;

	if (!(words->is_good = configs->earlier_count))
		return;
	config = &configs->earlier[configs->earlier_count - 1];
	APPEND(config->job_ids, config->job_count,
	       _number(words, 1, UINT32_MAX));
}

static bool _parse_line(char *line, msec_t to_wall, struct saved_runs *runs)
{
	struct saved_run *run =
		runs->count ? &runs->items[runs->count - 1] : NULL;
	struct saved_configs *configs = &runs->configs;
	struct words words = { .is_good = true };
	const char *key;

	do
		words.word[words.count++] = strsep(&line, " ");
	while (line && (words.count < MAX_WORDS));
	key = words.word[0];

	if (!strcmp(key, "job")) {
		struct saved_run job = { .job_id = _number(&words, 1,
							   UINT32_MAX) };

		job.restarts = _number(&words, 2, UINT32_MAX);
		job.started_at =
			SECONDS(_number(&words, 3, MAX_SECONDS)) - to_wall;
		APPEND(runs->items, runs->count, job);
	} else if (!strcmp(key, "server")) {
		struct saved_server server = { .tres = _name(&words, 1) };

		server.total = _number(&words, 2, UNCOUNTED);
		server.outside = _number(&words, 3, UNCOUNTED);
		APPEND(runs->servers, runs->server_count, server);
	} else if (!strcmp(key, "conf")) {
		configs->last_good = _config(&words);
	} else if (!strcmp(key, "earlier_conf")) {
		APPEND(configs->earlier, configs->earlier_count,
		       _config(&words));
	} else if (!strcmp(key, "suspended")) {
		_parse_suspended(&words, configs);
	} else if (!run) {
		return strcmp(key, "tokens") && strcmp(key, "step") &&
		       strcmp(key, "node");
	} else if (!strcmp(key, "tokens")) {
		_parse_tokens(&words, run);
	} else if (!strcmp(key, "step")) {
		struct step_ref step = { .step_id = _number(&words, 1,
							    UINT32_MAX) };

		step.het_component = _number(&words, 2, UINT32_MAX);
		step.sluid = _number(&words, 3, UINT64_MAX);
		APPEND(run->steps, run->step_count, step);
	} else if (!strcmp(key, "node")) {
		struct saved_node node = { .name = _name(&words, 1) };

		node.silent_at =
			SECONDS(_number(&words, 2, MAX_SECONDS)) - to_wall;
		APPEND(run->nodes, run->node_count, node);
	}
	return words.is_good;
}

/* All that can be told without reading the lines. */
static const char *_check_frame(const char *text, size_t length)
{
	size_t title = strlen(TITLE), body = length - LAST_LINE_LENGTH;
	char last_line[LAST_LINE_LENGTH + 1];
	int64_t version;

	if (length > STATE_MAX_BYTES)
		return "it is larger than 16 MiB";
	if (strncmp(text, TITLE, min64(length, title)))
		return "it is not a state file";
	if (length <= title + LAST_LINE_LENGTH)
		return "it is cut short";
	if (!text_to_number(text + title, strcspn(text + title, "\n"),
			    INT32_MAX, &version) ||
	    !version)
		return "it is not a state file";
	if (version > STATE_VERSION)
		return "it is from a later version";
	if (strncmp(text + body - 1, "\nend ", 5))
		return "it is cut short";
	snprintf(last_line, sizeof(last_line), LAST_LINE, _crc32(text, body));
	if (strcmp(text + body, last_line) || (strlen(text) != length))
		return "it is damaged: its checksum is wrong";
	return NULL;
}

extern const char *state_parse(char *text, size_t length, msec_t to_wall,
			       struct saved_runs *runs, int *line)
{
	const char *problem;

	*runs = (struct saved_runs){ 0 };
	*line = 0;
	text[length] = '\0';
	if ((problem = _check_frame(text, length)))
		return problem;
	while (text) {
		++*line;
		if (!_parse_line(strsep(&text, "\n"), to_wall, runs)) {
			state_free_runs(runs);
			return "it is damaged: the line cannot be read";
		}
	}
	return NULL;
}

extern void state_free_runs(struct saved_runs *runs)
{
	for (size_t i = 0; i < runs->count; i++) {
		free(runs->items[i].tokens);
		free(runs->items[i].steps);
		free(runs->items[i].nodes);
	}
	free(runs->items);
	for (size_t i = 0; i < runs->configs.earlier_count; i++)
		free(runs->configs.earlier[i].job_ids);
	free(runs->configs.earlier);
	free(runs->servers);
	*runs = (struct saved_runs){ 0 };
}
