/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state diagrams in docs/architecture.md are made from core/'s two tables.
 * This fails, and prints what belongs there, when the page is out of date.
 */
#include "check.h"
#include "common/text.h"
#include "core/handover/phase.h"

#define OPENING "```mermaid\nstateDiagram-v2\n"

static void _add_arrows(struct text *text, const char *const *names,
			unsigned from, int to, const char *when)
{
	for (int state = 0; from >> state; state++)
		if (from & BIT(state))
			text_add(text, "    %s --> %s: %s\n", names[state],
				 names[to], when);
}

static void _compare(const char *page, struct text *diagram)
{
	text_add(diagram, "```\n");
	if (!strstr(page, diagram->chars))
		FAIL(PAGE " should have:\n%s", diagram->chars);
	free(diagram->chars);
}

int main(void)
{
	static char page[65536];
	struct text phases = { 0 }, states = { 0 };
	FILE *file = fopen(PAGE, "r");

	if (!file || !fread(page, 1, sizeof(page) - 1, file)) {
		perror(PAGE);
		return 1;
	}
	fclose(file);

	text_add(&phases, OPENING);
	for (const struct transition *row = transitions;
	     row < transitions + transition_count; row++)
		_add_arrows(&phases, phase_names, row->from, row->to,
			    row->when);
	_compare(page, &phases);

	text_add(&states, OPENING);
	for (const struct process_transition *row = process_transitions;
	     row < process_transitions + process_transition_count; row++)
		_add_arrows(&states, process_names, row->from, row->to,
			    row->when);
	_compare(page, &states);
	return failed_checks > 0;
}
