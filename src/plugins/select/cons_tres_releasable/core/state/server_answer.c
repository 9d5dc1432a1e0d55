/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/server_answer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define TITLE "releasable_answer 1\n"
#define LAST_LINE "end\n"
#define MAX_SECONDS 253402300799 /* the year 9999 */

static uint64_t _mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return (hash ^ (hash >> 29)) | (UINT64_C(1) << 63);
}

static uint64_t _mix_name(uint64_t hash, const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = _mix(hash, tolower((unsigned char) name[i]));
	return hash;
}

extern uint64_t answer_host(const char *name)
{
	bool is_address = !name[strspn(name, "0123456789.")];

	return _mix_name(1, name,
			 is_address ? strlen(name) : strcspn(name, "."));
}

static struct index_slot *_slot(const struct checkout_index *index,
				uint64_t key)
{
	size_t at = key % index->slot_count;

	while (index->slots[at].key && (index->slots[at].key != key))
		at = (at + 1) % index->slot_count;
	return &index->slots[at];
}

static void _index(struct checkout_index *index, uint64_t key, size_t place)
{
	struct index_slot *slot = _slot(index, key);

	if (!slot->key)
		*slot = (struct index_slot){ key, place };
}

static struct checkout *_find(const struct feature *feature,
			      const struct checkout_index *index, uint64_t key)
{
	const struct index_slot *slot =
		(key && index->slots) ? _slot(index, key) : NULL;

	return (slot && slot->key) ? &feature->checkouts[slot->first] : NULL;
}

extern struct checkout *answer_find_place(const struct feature *feature,
					  uint32_t uid, uint64_t host)
{
	return _find(feature, &feature->by_place, _mix(host, uid));
}

extern const struct checkout *answer_find_user(const struct feature *feature,
					       uint32_t uid)
{
	size_t low = 0, high = feature->checkout_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (feature->checkouts[middle].uid < uid)
			low = middle + 1;
		else
			high = middle;
	}
	return ((low < feature->checkout_count) &&
		(feature->checkouts[low].uid == uid)) ?
		       &feature->checkouts[low] :
		       NULL;
}

extern const struct checkout *answer_find_same(const struct feature *earlier,
					       const struct checkout *checkout)
{
	return _find(earlier, &earlier->by_identity, checkout->identity);
}

static int _compare(const void *x, const void *y)
{
	const struct checkout *a = x, *b = y;

	if (a->uid != b->uid)
		return (a->uid < b->uid) ? -1 : 1;
	if (a->host != b->host)
		return (a->host < b->host) ? -1 : 1;
	return (a->count < b->count) - (a->count > b->count);
}

static void _build_indexes(struct feature *feature)
{
	size_t count = feature->checkout_count, slots = (2 * count) + 1;

	if (!count)
		return;
	qsort(feature->checkouts, count, sizeof(*feature->checkouts), _compare);
	feature->by_place = (struct checkout_index){
		mem_zeroed(slots, sizeof(struct index_slot)), slots
	};
	feature->by_identity = (struct checkout_index){
		mem_zeroed(slots, sizeof(struct index_slot)), slots
	};
	for (size_t i = 0; i < count; i++) {
		const struct checkout *checkout = &feature->checkouts[i];

		_index(&feature->by_place, _mix(checkout->host, checkout->uid),
		       i);
		if (checkout->identity)
			_index(&feature->by_identity, checkout->identity, i);
	}
}

/* What is left of one line. A word that cannot be read clears `is_good`. */
struct words {
	char *rest;
	bool is_good;
};

static const char *_text(struct words *words)
{
	char *word = strsep(&words->rest, " ");

	words->is_good &= word && *word;
	if (!words->is_good || !strcmp(word, "-"))
		return NULL;
	text_decode_word(word);
	return word;
}

/* A negative `absent` says that the number must be there. */
static int64_t _number(struct words *words, int64_t limit, int64_t absent)
{
	const char *word = _text(words);
	int64_t number = absent;

	words->is_good &=
		word ? text_to_number(word, strlen(word), limit, &number) :
		       (absent >= 0);
	return number;
}

/* A server uses a handle again, so that alone does not tell two checkouts
 * apart. */
static uint64_t _identity(const struct checkout *checkout, int64_t started)
{
	const char *handle = checkout->handle ? checkout->handle : "";
	uint64_t hash =
		_mix(_mix(checkout->host, checkout->uid), checkout->pid);

	if (!checkout->pid && !started)
		return 0;
	if (!*handle)
		hash = _mix(hash, checkout->count);
	return _mix_name(_mix(hash, started), handle, strlen(handle));
}

static void _parse_checkout(struct words *words, struct feature *feature,
			    msec_t to_wall)
{
	struct checkout checkout = { .count = _number(words, UNCOUNTED, -1) };
	int64_t earliest, latest;

	checkout.uid = _number(words, NO_UID, NO_UID);
	checkout.user = _text(words);
	checkout.host_name = _text(words);
	checkout.host =
		answer_host(checkout.host_name ? checkout.host_name : "");
	checkout.pid = _number(words, UINT32_MAX, 0);
	earliest = _number(words, MAX_SECONDS, 0);
	latest = _number(words, MAX_SECONDS, 0);
	checkout.earliest = earliest ? (SECONDS(earliest) - to_wall) : 0;
	checkout.latest = latest ? (SECONDS(latest) - to_wall) : NEVER;
	checkout.handle = _text(words);
	checkout.server = _text(words);
	checkout.identity = _identity(&checkout, earliest);
	APPEND(feature->checkouts, feature->checkout_count, checkout);
}

static bool _parse_line(char *line, struct feature *feature, msec_t to_wall)
{
	struct words words = { line, true };
	const char *key = strsep(&words.rest, " ");

	if (!strcmp(key, "feature")) {
		feature->name = _text(&words);
		feature->total = _number(&words, UNCOUNTED, -1);
		feature->free = _number(&words, UNCOUNTED, -1);
		feature->queued = _number(&words, UNCOUNTED, -1);
		words.is_good &= feature->free <= feature->total;
	} else if (!strcmp(key, "problem")) {
		feature->name = _text(&words);
		words.is_good &= (feature->problem = _text(&words)) != NULL;
	} else if (!strcmp(key, "checkout")) {
		_parse_checkout(&words, feature, to_wall);
	}
	return words.is_good;
}

static bool _starts_feature(const char *line)
{
	return !strncmp(line, "feature ", 8) || !strncmp(line, "problem ", 8);
}

/* From `text` to the next feature or to `end`, which it returns; or NULL. */
static const char *_parse_feature(const char *text, const char *end,
				  struct feature *feature, msec_t to_wall)
{
	const char *next = text;
	char *rest;

	do
		next = strchr(next, '\n') + 1;
	while ((next < end) && !_starts_feature(next));
	rest = feature->text =
		memcpy(mem_zeroed(next - text, 1), text, next - text - 1);
	while (rest)
		if (!_parse_line(strsep(&rest, "\n"), feature, to_wall))
			return NULL;
	_build_indexes(feature);
	return feature->name ? next : NULL;
}

extern struct server_answer answer_parse(const char *text, msec_t to_wall)
{
	struct server_answer answer = { 0 };
	size_t length = strlen(text);
	const char *end = NULL;

	if ((length >= strlen(TITLE LAST_LINE)) &&
	    !strncmp(text, TITLE, strlen(TITLE)) &&
	    !strcmp(text + length - strlen("\n" LAST_LINE), "\n" LAST_LINE)) {
		end = text + length - strlen(LAST_LINE);
		text += strlen(TITLE);
	}
	while (end && text && (text < end)) {
		APPEND(answer.features, answer.feature_count,
		       (struct feature){ 0 });
		text = _parse_feature(
			text, end, &answer.features[answer.feature_count - 1],
			to_wall);
	}
	if (!end || !text) {
		answer_free(&answer);
		answer.problem =
			mem_copy_string("the reader printed something other "
					"than a whole answer of version 1");
	}
	return answer;
}

extern void answer_free_feature(struct feature *feature)
{
	free(feature->text);
	free(feature->checkouts);
	free(feature->by_place.slots);
	free(feature->by_identity.slots);
	*feature = (struct feature){ 0 };
}

extern void answer_free(struct server_answer *answer)
{
	for (size_t i = 0; i < answer->feature_count; i++)
		answer_free_feature(&answer->features[i]);
	free(answer->features);
	free(answer->problem);
	*answer = (struct server_answer){ 0 };
}
