/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/state/server_answer.h"
#include "target.h"

/* Whatever reads as an answer has counts that fit, and its indexes find each
 * checkout. */
extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(mem_zeroed(size + 1, 1), data, size);
	struct server_answer answer = answer_parse(text, 0);

	REQUIRE(!answer.problem || !answer.feature_count);
	for (size_t i = 0; i < answer.feature_count; i++) {
		const struct feature *feature = &answer.features[i];

		REQUIRE(feature->name && (feature->free <= feature->total));
		for (size_t j = 0; j < feature->checkout_count; j++) {
			const struct checkout *checkout =
				&feature->checkouts[j];

			REQUIRE(answer_find_place(feature, checkout->uid,
						  checkout->host) &&
				answer_find_user(feature, checkout->uid));
		}
	}
	answer_free(&answer);
	free(text);
	return 0;
}
