/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "planner/setup.h"

#include <inttypes.h>
#include <stdlib.h>

#include "planner/model.h"
#include "planner/swap.h"

#define SETUP_VERSION 3

static FILE *input;

static void _fail(const char *cause)
{
	fprintf(stderr, "%s\n", cause);
	exit(2);
}

static int64_t _below(int64_t bound)
{
	int64_t number;

	if ((fscanf(input, "%" SCNd64, &number) != 1) || (number < 0) ||
	    (number >= bound))
		_fail("cannot read the cluster: a number is missing or too "
		      "large");
	return number;
}

static int64_t _number(void)
{
	return _below(INT64_MAX);
}

/* Its length, one blank, and its bytes. */
static char *_text(size_t *length)
{
	char *text = mem_zeroed((*length = _below(CONFIG_MAX_BYTES)) + 1, 1);

	if ((fgetc(input) != ' ') ||
	    (fread(text, 1, *length, input) != *length))
		_fail("cannot read the cluster: a text is cut short");
	return text;
}

#define READ_LIST(array, count, read_one) \
	do { \
		(array) = mem_zeroed((count) = _below(INT32_MAX), \
				     sizeof(*(array))); \
		FOR_EACH(each, array, count) \
			read_one(each); \
	} while (0)

static void _read_settings(struct settings *settings)
{
	settings->policy = _below(POLICY_RELEASABLE + 1);
	settings->handover = _number();
	settings->overhead = _number();
	settings->swap_rate = max64(1, _number());
	settings->requeue_delay = _number();
	settings->kill_pause = max64(1, _number());
	settings->exempt_time = _number();
	settings->backfill_interval = _number();
	settings->backfill_window = _number();
	settings->backfill_jobs = _number();
	settings->youngest_first = _number();
	settings->memory_per_node = _number();
	settings->step = max64(1, _number());
	settings->compares_starts = _number();
}

static void _read_config(void)
{
	struct site site = {
		.youngest_first = model.settings.youngest_first,
		.has_gang = true,
		.can_swap = true,
		.memory_of = swap_memory_of_node,
		.message_timeout = SECONDS(10),
	};
	struct conf_error error;
	struct config config;
	size_t length;
	char *text = _text(&length);

	if (!config_parse(&config, text, length, &error))
		_fail(error.cause);
	ledger_init(&model.ledger, &config, site);
	FOR_EACH(resource, model.ledger.config.resources,
		 model.ledger.config.resource_count)
		model.lends_memory |= (*resource)->lend_memory;
	free(text);
}

static void _read_node(struct node *node)
{
	node->cpus = _below(INT32_MAX);
	node->free_memory = node->memory = _number();
}

static void _read_member(int32_t *node)
{
	*node = _below(model.node_count);
}

static void _read_partition(struct partition *partition)
{
	partition->tier = max64(1, _below(UINT16_MAX));
	partition->is_protected = _number();
	READ_LIST(partition->nodes, partition->node_count, _read_member);
	partition->has_node = mem_zeroed(model.node_count, sizeof(bool));
	FOR_EACH(node, partition->nodes, partition->node_count)
		partition->has_node[*node] = true;
	model.tier_count = max64(model.tier_count, partition->tier);
}

static void _read_tres(struct tres *tres)
{
	size_t length, pools;
	char *name = _text(&length);

	if (model.settings.policy == POLICY_RELEASABLE)
		tres->resource = config_find(&model.ledger.config, name);
	free(name);
	pools = (tres->is_gres = _number()) ? model.node_count : 1;
	tres->total = mem_zeroed(pools, sizeof(*tres->total));
	tres->free = mem_zeroed(pools, sizeof(*tres->free));
	for (size_t i = 0; i < pools; i++)
		tres->size += tres->free[i] = tres->total[i] = _number();
	/* Shares are cut from it before any job has had a token. */
	if (tres->resource && !tres->is_gres)
		usage_set_counts(&model.ledger.pools,
				 &(struct tokens){ .pool = { tres->resource,
							     ANY_NODE, 0 },
						   .total = tres->size,
						   .free = tres->size });
}

static struct account *_read_account_name(void)
{
	size_t length;
	char *name = _text(&length);
	bool is_new;
	struct account *account =
		length ? shares_account(&model.ledger.shares, name, &is_new) :
			 NULL;

	free(name);
	return account;
}

static void _read_account(struct traced_account *account)
{
	struct account *parent;

	account->in_ledger = _read_account_name();
	parent = _read_account_name();
	if (account->in_ledger)
		shares_describe(&model.ledger.shares, account->in_ledger,
				parent, true);
	account->series = _below(UINT16_MAX);
}

static void _read_want(struct want *want)
{
	want->tres = &model.tres[_below(model.tres_count)];
	want->count = _number();
}

static void _read_kind(struct kind *kind)
{
	kind->partition = &model.partitions[_below(model.partition_count)];
	READ_LIST(kind->wants, kind->want_count, _read_want);
}

extern void setup_read(FILE *file)
{
	input = file;
	if (_number() != SETUP_VERSION)
		_fail("the planner and the releasable command are of different "
		      "versions");
	_read_settings(&model.settings);
	_read_config();
	READ_LIST(model.nodes, model.node_count, _read_node);
	READ_LIST(model.partitions, model.partition_count, _read_partition);
	READ_LIST(model.tres, model.tres_count, _read_tres);
	READ_LIST(model.accounts, model.account_count, _read_account);
	READ_LIST(model.kinds, model.kind_count, _read_kind);
}
