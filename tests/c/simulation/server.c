/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A license server with both features, its desktops, and its bad days. */
#include "core/verify/license_server.h"
#include "common/text.h"
#include "world.h"

static int64_t _total(bool of_gres)
{
	return of_gres ? (2 * POOL_SIZE) : POOL_SIZE;
}

extern void server_invent(void)
{
	bool exists = one_in(3);

	world.server = (typeof(world.server)){
		.counts = { exists, exists && one_in(2) },
		.is_faulty = exists && one_in(3),
		.has_outsiders = exists && one_in(3),
		.gives_pids = one_in(2),
	};
}

/* Each of its runs checks out from one node. */
static unsigned _solver_nodes(const struct job *job)
{
	unsigned nodes = nodes_with(job, WORKING) |
			 (job->never_lets_go ? nodes_with(job, STOPPED) : 0);

	FOR_EACH_NODE(node, nodes)
		for (int later = node + 1; later < NODES; later++)
			if (job->on[later].run == job->on[node].run)
				nodes &= ~BIT(later);
	return nodes;
}

static int64_t _wanted(const struct job *job, bool of_gres)
{
	return of_gres ? (job->tokens[1] + job->tokens[2]) :
			 (job->tokens[0] + job->extra);
}

extern int64_t server_in_use(bool of_gres)
{
	int64_t used = world.server.desktops[of_gres];

	FOR_EACH(job, world.jobs)
		FOR_EACH_NODE(node, _solver_nodes(job))
			used += _wanted(job, of_gres);
	return used;
}

/* Two users, so that two jobs of one are often on one node. */
static uint32_t _uid(const struct job *job)
{
	return job->id % 2;
}

/* Whoever comes too late is refused. */
static void _add_feature(struct text *text, bool of_gres, bool is_empty)
{
	int64_t desktops = is_empty ? 0 : world.server.desktops[of_gres],
		left = _total(of_gres) - desktops;
	struct text lines = { 0 };

	text_add(&lines, "%s", "");
	if (desktops)
		text_add(&lines, "checkout %" PRId64 " - ann pc - - - - -\n",
			 desktops);
	FOR_EACH(job, world.jobs)
		FOR_EACH_NODE(node, _solver_nodes(job)) {
			int64_t count =
				is_empty ? 0 :
					   min64(_wanted(job, of_gres), left);

			if (!count)
				continue;
			left -= count;
			text_add(&lines,
				 "checkout %" PRId64 " %u u %s %u - - - -\n",
				 count, _uid(job), node_names[node],
				 world.server.gives_pids ?
					 ((100 * job->id) + job->on[node].run) :
					 0);
		}
	text_add(text, "feature %s %" PRId64 " %" PRId64 " 0\n%s",
		 of_gres ? "g" : "l", _total(of_gres), left, lines.chars);
	free(lines.chars);
}

extern const char *server_answer(void)
{
	int dice = (world.server.is_faulty && !world.is_calm) ?
			   random_below(12) :
			   -1;
	struct text text = { 0 };

	if ((dice == 0) || (dice == 1))
		return NULL;
	if (dice == 2)
		return world.server.last_answer;
	text_add(&text, "releasable_answer 1\n");
	for (int of_gres = 0; of_gres < 2; of_gres++)
		_add_feature(&text, of_gres, dice == 3);
	text_add(&text, "end\n");
	return world.server.last_answer = world_keep(text.chars);
}

extern void server_deliver(const struct happening *happening)
{
	struct server *server =
		license_server_asked(&world.ledger, happening->request_id);
	struct server_answer answer =
		answer_parse(happening->answer ? happening->answer : "", 0);

	SAY("the server says: %s", shown(happening->answer));
	if (server)
		license_server_answered(&world.ledger, server, &answer,
					&(struct other_jobs){ 0 });
	answer_free(&answer);
	for (size_t i = 0; i < world.ledger.holder_count; i++)
		holder_set_gives_headroom(
			world.ledger.holders[i], world.pools[0].resource,
			!world.ledger.holders[i]->info.standing.rank);
	plugin_keep_books();
}

extern void server_read_job(struct holder *holder, const struct job *job)
{
	struct place place = { .uid = _uid(job) };

	if (!world.server.counts[0] || holder->place.hosts)
		return;
	FOR_EACH_NODE(node, job->slurm.nodes)
		APPEND(place.hosts, place.host_count,
		       answer_host(node_names[node]));
	holder_set_place(holder, place);
}

extern void server_move_desktops(void)
{
	bool of_gres = one_in(4);
	int64_t *desktops = &world.server.desktops[of_gres];

	if (!world.server.has_outsiders)
		return;
	*desktops = 0;
	*desktops = max64(0, min64(random_below(6),
				   _total(of_gres) - server_in_use(of_gres)));
	SAY("desktops have %" PRId64 " of %s", *desktops, of_gres ? "g" : "l");
}

extern void server_calm_down(void)
{
	world.server.desktops[0] = world.server.desktops[1] = 0;
}
