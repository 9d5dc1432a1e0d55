/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/tres/limit_counters.h"

#include "slurm/tres/gres_pools.h"

#include "src/slurmctld/acct_policy.h"

static assoc_mgr_lock_t locks = {
	.assoc = WRITE_LOCK,
	.qos = WRITE_LOCK,
	.tres = READ_LOCK,
};

static const char *_type_in(const char *gres_name)
{
	const char *colon = strchr(gres_name, ':');

	return colon ? (colon + 1) : NULL;
}

static bool _counts_resource(const slurmdb_tres_rec_t *tres,
			     const struct resource *resource)
{
	const char *name = resource_name(resource);
	size_t length = strcspn(name, ":");

	if (!tres->name ||
	    xstrcasecmp(tres->type, resource->is_gres ? "gres" : "license"))
		return false;
	if (!resource->is_gres || (name[length] && _type_in(tres->name)))
		return !xstrcasecmp(tres->name, name);
	return (strcspn(tres->name, ":") == length) &&
	       !xstrncasecmp(tres->name, name, length);
}

static const struct resource *_first_resource(const slurmdb_tres_rec_t *tres)
{
	for (size_t i = 0; i < ledger.config.resource_count; i++)
		if (_counts_resource(tres, ledger.config.resources[i]))
			return ledger.config.resources[i];
	return NULL;
}

extern bool counters_open(struct tres_list *list)
{
	*list = (struct tres_list){ 0 };
	if (!limits_are_enforced())
		return false;

	assoc_mgr_lock(&locks);
	/* They differ until the jobs' arrays have grown for a new TRES. */
	for (int i = TRES_ARRAY_TOTAL_CNT;
	     (i < slurmctld_tres_cnt) &&
	     (g_tres_count == (uint32_t) slurmctld_tres_cnt);
	     i++) {
		struct token_tres tres = {
			i, _first_resource(assoc_mgr_tres_array[i])
		};

		if (tres.resource)
			APPEND(list->items, list->count, tres);
	}
	if (!list->count)
		assoc_mgr_unlock(&locks);
	return list->count;
}

extern void counters_close(struct tres_list *list)
{
	assoc_mgr_unlock(&locks);
	free(list->items);
}

extern bool counters_count_pool(int position, struct pool pool)
{
	const slurmdb_tres_rec_t *tres = assoc_mgr_tres_array[position];

	if (!_counts_resource(tres, pool.resource))
		return false;
	if (!pool.resource->is_gres || !_type_in(tres->name) ||
	    _type_in(resource_name(pool.resource)))
		return true;
	return !xstrcasecmp(_type_in(tres->name), gres_pools_type_name(pool));
}

extern int64_t counters_tokens_of(const struct holder *holder,
				  const job_record_t *job, int position)
{
	int64_t tokens = 0;

	if (!job->tres_alloc_cnt ||
	    (job->tres_alloc_cnt[position] == NO_CONSUME_VAL64))
		return 0;
	for (size_t i = 0; i < holder->slurm_count; i++) {
		const struct token_alloc *alloc = &holder->allocs[i];

		if (alloc->kept || !counters_count_pool(position, alloc->pool))
			continue;
		/* scontrol update changes a job's licenses, but not this. */
		if (!alloc->pool.resource->is_gres)
			return job->tres_alloc_cnt[position];
		tokens += alloc->count;
	}
	return min64(tokens, job->tres_alloc_cnt[position]);
}

extern struct counter counter_first(job_record_t *job)
{
	struct counter counter = { .job = job, .assoc = job->assoc_ptr };

	acct_policy_set_qos_order(job, &counter.qos, &counter.next_qos);
	counter.kind = counter.qos ? COUNTER_QOS : COUNTER_ASSOC;
	return counter;
}

extern void counter_next(struct counter *counter)
{
	if (counter->kind == COUNTER_ASSOC) {
		counter->assoc = counter->assoc->usage->parent_assoc_ptr;
	} else if (++counter->kind == COUNTER_ASSOC) {
		if ((counter->qos = counter->next_qos))
			counter->kind = COUNTER_QOS;
		counter->next_qos = NULL;
	}
}

extern uint64_t *counter_usage(const struct counter *counter)
{
	slurmdb_used_limits_t *used;

	if (counter->kind == COUNTER_ASSOC)
		return counter->assoc->usage->grp_used_tres;
	if (counter->kind == COUNTER_QOS)
		return counter->qos->usage->grp_used_tres;
	if (counter->kind == COUNTER_QOS_ACCOUNT)
		used = acct_policy_get_acct_used_limits(
			&counter->qos->usage->acct_limit_list,
			counter->assoc->acct);
	else
		used = acct_policy_get_user_used_limits(
			&counter->qos->usage->user_limit_list,
			counter->job->user_id);
	return used->tres;
}

extern const uint64_t *counter_limits(const struct counter *counter)
{
	switch (counter->kind) {
	case COUNTER_QOS:
		return counter->qos->grp_tres_ctld;
	case COUNTER_QOS_ACCOUNT:
		return counter->qos->max_tres_pa_ctld;
	case COUNTER_QOS_USER:
		return counter->qos->max_tres_pu_ctld;
	default:
		return counter->assoc->grp_tres_ctld;
	}
}

static void _clear(uint64_t *usage, const struct tres_list *list)
{
	for (size_t i = 0; usage && (i < list->count); i++)
		usage[list->items[i].position] = 0;
}

extern void counters_clear(const struct tres_list *list)
{
	slurmdb_used_limits_t *used;
	slurmdb_assoc_rec_t *assoc;
	slurmdb_qos_rec_t *qos;

	FOR_EACH(assoc, assoc_mgr_assoc_list)
		_clear(assoc->usage->grp_used_tres, list);
	FOR_EACH(qos, assoc_mgr_qos_list) {
		_clear(qos->usage->grp_used_tres, list);
		FOR_EACH(used, qos->usage->acct_limit_list)
			_clear(used->tres, list);
		FOR_EACH(used, qos->usage->user_limit_list)
			_clear(used->tres, list);
	}
}
