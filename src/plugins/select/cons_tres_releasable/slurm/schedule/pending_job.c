/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/schedule/pending_job.h"

#include "slurm/job/accounts.h"
#include "slurm/job/cores.h"
#include "slurm/job/job_info.h"
#include "slurm/job/job_steps.h"
#include "slurm/job/rank.h"
#include "slurm/job/time_limits.h"
#include "slurm/tres/gres_pools.h"
#include "slurm/tres/license_pools.h"

/* The resource that it asks for, or with no type the first that it may get. */
static const struct resource *_as_tokens(const gres_state_t *gres_request)
{
	const gres_job_state_t *gres = gres_request->gres_data;

	if (gres->type_name)
		return gres_pools_resource(gres_request->plugin_id,
					   gres->type_name);
	for (size_t i = 0; i < ledger.config.resource_count; i++)
		if (ledger.config.resources[i]->is_gres &&
		    (ledger.config.resources[i]->gres_id ==
		     gres_request->plugin_id))
			return ledger.config.resources[i];
	return NULL;
}

static msec_t _retry_at(const job_record_t *job)
{
	struct record record;

	if (!xstrstr(job->system_comment, " retry="))
		return 0;
	record_parse(job->system_comment, &record);
	record_shift_times(&record, -clock_to_wall());
	return record.saved.retry_at;
}

static bool _lets_interactive_go(void)
{
	for (size_t i = 0; i < ledger.config.resource_count; i++)
		if (!ledger.config.resources[i]->suspend_interactive)
			return false;
	return true;
}

/* What tells whether the job could be made to give its tokens back. */
static void _describe_as_borrower(struct taker *taker, job_record_t *job)
{
	uint16_t mode = slurm_job_preempt_mode(job);
	bool is_exempt =
		job_info_is_interactive(job) && !_lets_interactive_go();

	taker->standing = rank_standing(job);
	taker->slack = time_limits_slack(job, NULL);
	taker->account = accounts_of(job);
	taker->is_killable = job_info_is_killable(job, mode) && !is_exempt;
	taker->is_bound = job_info_is_bound(job);
	if (job->resv_ptr && job->resv_ptr->license_list)
		taker->license_reservation = job->resv_ptr->resv_id;
	taker->is_suspendable = !job->het_job_id &&
				(mode == PREEMPT_MODE_SUSPEND) &&
				!taker->license_reservation && !is_exempt &&
				!job_steps_are_hidden(job);
}

extern void pending_open(struct pending_job *pending, job_record_t *job,
			 list_t *outranked, bitstr_t *nodes)
{
	struct taker taker = {
		.time_limit = time_limits_left(job),
		.slack = NEVER,
		.is_choice = license_pools_is_choice(job),
		.is_heterogeneous = job->het_job_id,
		.retry_at = _retry_at(job),
	};
	gres_state_t *gres_request;
	licenses_t *license;

	*pending = (struct pending_job){
		.job = job,
		.outranked = outranked,
		.nodes = nodes,
	};

	FOR_EACH(license, job->license_list) {
		const struct resource *resource =
			license_pools_resource(license);

		if (!resource || !license->total)
			continue;
		tokens_add(&pending->wants,
			   license_pools_want(job, license, resource));
		taker.takes_memory |= resource->lend_memory;
	}
	FOR_EACH(gres_request, job->gres_list_req) {
		const struct resource *resource = _as_tokens(gres_request);

		if (!resource || (pending->gres_count == PENDING_MAX_GRES))
			continue;
		pending->gres[pending->gres_count++] = gres_request;
		taker.takes_memory |= resource->lend_memory;
	}
	taker.takes_memory &= !taker.is_choice && !taker.is_heterogeneous;

	/* That takes a while, and most often nobody asks. */
	if (ledger_moving(&ledger) || taker.takes_memory ||
	    (pending->wants.count && ledger.shares.table_count) ||
	    ledger_unasked(&ledger)->count)
		_describe_as_borrower(&taker, job);
	request_open(&pending->request, &ledger, taker);
	request_set_wants(&pending->request, &pending->wants);
}

extern void pending_close(struct pending_job *pending)
{
	request_close(&pending->request);
	free(pending->wants.items);
}

static bool _shares_cores(const struct holder *holder, void *pending)
{
	job_record_t *job = find_job_record(holder->job_id);

	return job && cores_overlap(pending, job);
}

extern bool pending_choose(struct pending_job *pending)
{
	return request_choose(&pending->request, &pending->wants, _shares_cores,
			      pending->job);
}

extern bool pending_takes_whole_nodes(const struct pending_job *pending)
{
	return pending->job->details->whole_node & WHOLE_NODE_REQUIRED;
}

static int64_t _gres_need(const struct pending_job *pending, struct pool pool,
			  bool placed)
{
	struct gres_counter counter;
	int64_t need = 0;

	if (!gres_pools_find(pool, &counter))
		return 0;
	if (pending_takes_whole_nodes(pending) &&
	    !(counter.state->config_flags & GRES_CONF_EXPLICIT))
		return *counter.available;

	for (size_t i = 0; i < pending->gres_count; i++) {
		const gres_job_state_t *gres = pending->gres[i]->gres_data;
		/* With several types to pick from, only Slurm knows which. */
		bool matches = gres->type_name ? (gres->type_id == pool.type) :
						 (counter.node->type_cnt <= 1);

		if ((pending->gres[i]->plugin_id != pool.resource->gres_id) ||
		    !matches)
			continue;
		if (placed && gres->gres_cnt_node_select &&
		    ((uint32_t) pool.node < gres->total_node_cnt))
			need += max64(gres->gres_cnt_node_select[pool.node],
				      gres->gres_per_node);
		else
			need += max64(gres->gres_per_node, 1);
	}
	return need;
}

extern int64_t pending_gres_need(const struct pending_job *pending,
				 struct pool pool)
{
	return _gres_need(pending, pool, false);
}

extern void pending_add_placed_gres(struct pending_job *pending,
				    bitstr_t *nodes)
{
	struct token_list pools = { 0 };
	node_record_t *node;

	if (ledger_moving(&ledger))
		request_set_slack(&pending->request,
				  time_limits_slack(pending->job, nodes));
	if (!pending->gres_count && !pending_takes_whole_nodes(pending))
		return;
	for (int i = 0; (node = next_node_bitmap(nodes, &i)); i++)
		gres_pools_on_node(node, &pools);
	for (size_t i = 0; i < pools.count; i++)
		if ((pools.items[i].count =
			     _gres_need(pending, pools.items[i].pool, true)))
			APPEND(pending->wants.items, pending->wants.count,
			       pools.items[i]);
	free(pools.items);
}

static int _is_same_gres(void *item, void *gres_request)
{
	return ((gres_state_t *) item)->plugin_id ==
	       ((gres_state_t *) gres_request)->plugin_id;
}

static bool _request_fits(gres_state_t *gres_request, const node_record_t *node)
{
	const gres_job_state_t *asked = gres_request->gres_data;
	uint64_t need = max64(asked->gres_per_node, 1);
	const gres_node_state_t *gres;
	gres_state_t *state;

	if (!node->gres_list ||
	    !(state = list_find_first_ro(node->gres_list, _is_same_gres,
					 gres_request)))
		return false;
	gres = state->gres_data;
	for (int i = 0; asked->type_name && (i < gres->type_cnt); i++)
		if (gres->type_id[i] == asked->type_id)
			return gres->type_cnt_alloc[i] + need <=
			       gres->type_cnt_avail[i];
	return !asked->type_name &&
	       (gres->gres_cnt_alloc + need <= gres->gres_cnt_avail);
}

extern bool pending_gres_fits(const struct pending_job *pending,
			      bitstr_t *nodes)
{
	bitstr_t *required = pending->job->details->req_node_bitmap;
	node_record_t *node;

	for (int i = 0;
	     (node = next_node_bitmap(required ? required : nodes, &i)); i++) {
		bool fits = true;

		for (size_t j = 0; fits && (j < pending->gres_count); j++)
			fits = _request_fits(pending->gres[j], node);
		/* One node that fits will do; one required node that does not,
		 * not. */
		if (fits == !required)
			return fits;
	}
	return required;
}
