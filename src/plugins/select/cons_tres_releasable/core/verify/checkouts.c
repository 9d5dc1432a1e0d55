/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "core/verify/checkouts.h"

#include <stdlib.h>

/* Slurm has a job's start to the second, and the server has its own clock. */
#define CLOCK_SLACK SECONDS(5)

/* Checkouts that are matched while memory answers. */
#define LOOK_AHEAD 12

/* The claimants of one user on one host, as a list. */
struct link {
	struct claimant *claimant;
	size_t next; /* its place plus 1, or 0 */
};

struct matching {
	struct feature *feature;
	size_t *heads; /* for the first checkout of each user and host */
	struct link *links;
	size_t link_count;
	struct claimant **left; /* who can have the checkout at hand */
	size_t left_count;
};

typedef bool test_t(const struct claimant *claimant,
		    const struct checkout *checkout);

static void _link(struct matching *matching, struct claimant *claimant)
{
	const struct place *place = claimant->place;

	for (size_t i = 0; i < place->host_count; i++) {
		const struct checkout *first = answer_find_place(
			matching->feature, place->uid, place->hosts[i]);
		size_t *head =
			first ? &matching->heads[first -
						 matching->feature->checkouts] :
				NULL;

		/* A node can have one name twice. */
		if (!head || (*head && (matching->links[*head - 1].claimant ==
					claimant)))
			continue;
		APPEND(matching->links, matching->link_count,
		       (struct link){ claimant, *head });
		*head = matching->link_count;
	}
}

static bool _was_there(const struct claimant *claimant,
		       const struct checkout *checkout)
{
	return claimant->started_at <= checkout->first_seen;
}

/* Such a checkout lingers from an earlier job, or is of a login on that node.
 */
static bool _is_older(const struct checkout *checkout,
		      const struct claimant *claimant)
{
	return (checkout->latest < claimant->started_at - CLOCK_SLACK) &&
	       (checkout->absent_at < claimant->started_at);
}

static bool _had_it(const struct claimant *claimant,
		    const struct checkout *checkout)
{
	return checkout->is_certain && (claimant->job_id == checkout->job_id);
}

static bool _has_pid(const struct claimant *claimant,
		     const struct checkout *checkout)
{
	for (size_t i = 0;
	     checkout->pid && claimant->pids && (i < claimant->pids->count);
	     i++) {
		const struct host_pid *own = &claimant->pids->items[i];

		if ((own->pid == checkout->pid) &&
		    (own->host == checkout->host))
			return true;
	}
	return false;
}

static bool _may_have_pid(const struct claimant *claimant,
			  const struct checkout *checkout)
{
	return !checkout->pid || !claimant->pids;
}

static bool _ran_at_its_start(const struct claimant *claimant,
			      const struct checkout *checkout)
{
	return (claimant->started_at - CLOCK_SLACK <= checkout->latest) &&
	       (checkout->earliest - CLOCK_SLACK <= claimant->idle_since);
}

/* A test that nobody passes says nothing. Returns whether anybody does. */
static bool _narrow(struct matching *matching, const struct checkout *checkout,
		    test_t *test)
{
	size_t passed = 0;

	for (size_t i = 0; i < matching->left_count; i++)
		if (test(matching->left[i], checkout))
			matching->left[passed++] = matching->left[i];
	matching->left_count = passed ? passed : matching->left_count;
	return passed;
}

/* Fills `left`, and returns whether that is the checkout's job for certain. */
static bool _find_claimants(struct matching *matching,
			    const struct checkout *checkout, size_t head)
{
	matching->left_count = 0;
	for (; head; head = matching->links[head - 1].next) {
		struct claimant *claimant = matching->links[head - 1].claimant;

		/* What lingers of an earlier job must not make this one a
		 * holder. */
		if ((claimant->alloc || _was_there(claimant, checkout)) &&
		    !_is_older(checkout, claimant))
			matching->left[matching->left_count++] = claimant;
	}
	if ((matching->left_count > 1) &&
	    !_narrow(matching, checkout, _has_pid) &&
	    !_narrow(matching, checkout, _had_it)) {
		_narrow(matching, checkout, _was_there);
		/* A start that is yet to come is in another time zone. */
		if (checkout->earliest - CLOCK_SLACK <= checkout->first_seen)
			_narrow(matching, checkout, _ran_at_its_start);
	}
	if (matching->left_count == 1)
		return true;
	/* In a pid namespace a solver has other pids, so this proves nothing.
	 */
	_narrow(matching, checkout, _may_have_pid);
	return false;
}

/*
 * Who gets a checkout that several jobs could have. Those that have asked for
 * it come first, and of those one that runs. One that was seen to let go is
 * last.
 */
static int _likelihood(const struct claimant *claimant,
		       const struct checkout *checkout)
{
	int64_t room =
		claimant->charge - claimant->checked_out - checkout->count;
	bool runs = !claimant->is_idle;

	if (!claimant->alloc)
		return 0;
	if (claimant->has_let_go)
		return 1;
	return (room < 0) ? (2 + runs) : (4 + !room + (2 * runs));
}

static struct claimant *_only_unasked(const struct matching *matching)
{
	struct claimant *only = NULL;

	for (size_t i = 0; i < matching->left_count; i++) {
		if (matching->left[i]->alloc)
			continue;
		if (only)
			return NULL;
		only = matching->left[i];
	}
	return only;
}

static struct claimant *_likeliest(const struct matching *matching,
				   const struct checkout *checkout)
{
	struct claimant *best =
		(matching->left_count == 1) ? matching->left[0] : NULL;
	struct claimant *unasked = _only_unasked(matching);
	int most = 0;

	for (size_t i = 0; i < matching->left_count; i++) {
		int likelihood = _likelihood(matching->left[i], checkout);

		/* An older job can have more of the other checkouts. */
		if ((likelihood > most) ||
		    (most && (likelihood == most) &&
		     (matching->left[i]->started_at > best->started_at))) {
			most = likelihood;
			best = matching->left[i];
		}
	}
	/* A job that has all it asked for is less likely than that one. */
	return (unasked && best && (best->checked_out >= best->charge)) ?
		       unasked :
		       best;
}

/* Unless a job that runs has asked for it, any of them may have kept it. */
static void _cast_doubt(const struct matching *matching,
			const struct claimant *likeliest)
{
	if (likeliest && likeliest->alloc && !likeliest->is_in_handover &&
	    (likeliest->checked_out <= likeliest->charge))
		return;
	for (size_t i = 0; i < matching->left_count; i++)
		matching->left[i]->may_have_more = true;
}

/* The surer ones go first, as they show how much room each job has left. */
enum round { ROUND_CERTAIN, ROUND_EXACT_FIT, ROUND_REST };

static bool _fits_exactly(const struct claimant *claimant,
			  const struct checkout *checkout)
{
	return claimant && claimant->alloc &&
	       (claimant->checked_out + checkout->count == claimant->charge);
}

/* Claimants are not in the checkouts' order, so each would miss the cache. */
static void _prefetch(const struct matching *matching, size_t at)
{
	size_t head;

	if (at + (2 * LOOK_AHEAD) >= matching->feature->checkout_count)
		return;
	if ((head = matching->heads[at + (2 * LOOK_AHEAD)]))
		__builtin_prefetch(&matching->links[head - 1]);
	for (head = matching->heads[at + LOOK_AHEAD]; head;
	     head = matching->links[head - 1].next) {
		__builtin_prefetch(matching->links[head - 1].claimant);
		__builtin_prefetch(&matching->links[head - 1].claimant->pids);
	}
}

static void _assign(struct matching *matching, enum round round)
{
	struct checkout *checkouts = matching->feature->checkouts;

	for (size_t i = 0, first = 0; i < matching->feature->checkout_count;
	     i++) {
		struct checkout *checkout = &checkouts[i];
		struct claimant *claimant;

		_prefetch(matching, i);
		if (!answer_same_place(checkout, &checkouts[first]))
			first = i;
		if ((round != ROUND_CERTAIN) &&
		    (checkout->job_id || !matching->heads[first]))
			continue;
		checkout->is_certain = _find_claimants(matching, checkout,
						       matching->heads[first]);
		checkout->job_id = 0;
		if ((round == ROUND_CERTAIN) && !checkout->is_certain)
			continue;
		claimant = _likeliest(matching, checkout);
		if ((round == ROUND_EXACT_FIT) &&
		    !_fits_exactly(claimant, checkout))
			continue;
		if (claimant) {
			checkout->job_id = claimant->job_id;
			claimant->checked_out += checkout->count;
		}
		if (!checkout->is_certain)
			_cast_doubt(matching, claimant);
	}
}

static void _recall(struct feature *feature, const struct feature *earlier,
		    msec_t now)
{
	for (size_t i = 0; i < feature->checkout_count; i++) {
		struct checkout *checkout = &feature->checkouts[i];
		const struct checkout *same =
			answer_find_same(earlier, checkout);

		checkout->first_seen = same ? same->first_seen : now;
		checkout->absent_at =
			same ? same->absent_at : earlier->asked_at;
		checkout->job_id = same ? same->job_id : 0;
		checkout->is_certain = same && same->is_certain;
	}
}

static void _prepare(struct claimant *claimant, const struct resource *resource)
{
	const struct holder *holder = claimant->holder;

	*claimant = (struct claimant){ claimant->job_id, claimant->place,
				       claimant->started_at, claimant->holder,
				       .idle_since = NEVER };
	if (!holder)
		return;
	claimant->is_idle = process_is_idle(&holder->process);
	claimant->is_in_handover = holder->saved.phase != PHASE_RUNNING;
	if (holder->pids.count && claimant->is_idle)
		claimant->pids = &holder->pids;
	if (!(claimant->alloc = holder_at_server(holder, resource)))
		return;
	claimant->has_let_go = !claimant->alloc->at_server.awaits_answer &&
			       !claimant->alloc->at_server.checked_out;
	claimant->charge = claimant->alloc->count;
	claimant->idle_since = claimant->alloc->at_server.idle_since;
}

extern void checkouts_match(struct feature *feature,
			    const struct feature *earlier,
			    const struct resource *resource,
			    struct claimant *claimants, size_t count,
			    msec_t now)
{
	struct matching matching = {
		.feature = feature,
		.heads = mem_zeroed(feature->checkout_count, sizeof(size_t)),
		.left = mem_zeroed(count, sizeof(struct claimant *)),
	};

	_recall(feature, earlier, now);
	for (struct claimant *claimant = claimants;
	     claimant < claimants + count; claimant++) {
		_prepare(claimant, resource);
		if (!claimant->holder ||
		    (claimant->holder->process.state != PROCESS_NOT_LAUNCHED))
			_link(&matching, claimant);
	}
	for (enum round round = ROUND_CERTAIN; round <= ROUND_REST; round++)
		_assign(&matching, round);
	free(matching.left);
	free(matching.links);
	free(matching.heads);
}

static bool _is_on(const struct place *place, uint64_t host)
{
	for (size_t i = 0; i < place->host_count; i++)
		if (place->hosts[i] == host)
			return true;
	return false;
}

static int64_t _outside_use_of(const struct feature *feature, uint32_t uid,
			       const struct place *only_on)
{
	const struct checkout *checkout = answer_find_user(feature, uid);
	int64_t count = 0;

	for (; checkout &&
	       (checkout < feature->checkouts + feature->checkout_count) &&
	       (checkout->uid == uid);
	     checkout++)
		if (!checkout->job_id &&
		    (!only_on || _is_on(only_on, checkout->host)))
			count += checkout->count;
	return count;
}

extern int64_t checkouts_like(const struct feature *feature,
			      const struct place *place)
{
	return _outside_use_of(feature, place->uid, NULL) +
	       _outside_use_of(feature, NO_UID, place);
}
