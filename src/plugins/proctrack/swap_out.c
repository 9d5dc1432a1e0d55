/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "swap_out.h"

#include <fcntl.h>
#include <sys/file.h>

#define MB (1024 * 1024)
#define POLL_USEC 20000

/* A write cannot be taken back, so a move can stop only between pieces. */
#define PIECE "32M"
/* From Linux 6.11 this overrides vm.swappiness, whose 0 keeps all in memory. */
#define PIECE_WITH_SWAPPINESS PIECE " swappiness=100"

/* Pages that were in use lately survive the kernel's first rounds. */
#define IDLE_ROUNDS 4
#define LEAST_PROGRESS (MB / 4)
#define NOT_WORTH_A_ROUND (4 * MB)

/* The kernel writes a file's dirty pages within 35 s, by default. */
#define WRITE_PATIENCE SECONDS(45)
#define WORTH_WAITING_FOR (2 * MB)

struct move {
	const struct job_cgroup *cgroup;
	bool (*goes_on)(void);
	int reclaim; /* the job's memory.reclaim */
	const char *piece;
};

static int64_t _stat(const struct move *move, const char *key)
{
	return max64(job_cgroup_number(move->cgroup->job, "memory.stat", key),
		     0);
}

static int64_t _resident(const struct move *move)
{
	return job_cgroup_number(move->cgroup->job, "memory.current", NULL);
}

/* These lists have /dev/shm too, but neither locked pages nor files' pages. */
static int64_t _swap_needed(const struct move *move)
{
	return _stat(move, "active_anon") + _stat(move, "inactive_anon") -
	       _stat(move, "swapcached");
}

/* A round that frees nothing is the slowest, and each step would make some. */
static bool _has_more(const struct move *move)
{
	static const char *const keys[] = { "active_anon", "inactive_anon",
					    "active_file", "inactive_file",
					    "slab_reclaimable" };
	int64_t bytes = 0;

	for (size_t i = 0; i < LENGTH(keys); i++)
		bytes += _stat(move, keys[i]);
	return bytes > NOT_WORTH_A_ROUND;
}

/* Asked before each piece, as other victims fill the same swap. */
static enum swap _check_room(const struct move *move)
{
	char *table = job_cgroup_text("/proc", "swaps");
	int64_t room = min64(swap_space_free(table),
			     job_cgroup_swap_room(move->cgroup));
	int64_t needed = _swap_needed(move);

	free(table);
	if (room == NO_SWAP_SPACE) {
		TELL("cannot lend memory: jobs have no swap here, or zram "
		     "would be filled first");
		return SWAP_NO_SWAP;
	}
	if (room < needed) {
		TELL("cannot lend memory: the job needs %" PRId64
		     " MB more of swap, and %" PRId64 " MB are free",
		     (needed + MB - 1) / MB, room / MB);
		return SWAP_TOO_LITTLE;
	}
	return SWAP_UNDER_WAY;
}

static enum swap _reclaim_piece(struct move *move)
{
	/* EAGAIN only says that less than the piece has left. */
	if ((write(move->reclaim, move->piece, strlen(move->piece)) >= 0) ||
	    (errno == EAGAIN) || (errno == EINTR))
		return SWAP_UNDER_WAY;
	if ((errno != EINVAL) || !strcmp(move->piece, PIECE)) {
		TELL("cannot write %s/memory.reclaim: %m", move->cgroup->job);
		return SWAP_FAILED;
	}
	if (!job_cgroup_number("/proc/sys/vm", "swappiness", NULL)) {
		TELL("cannot lend memory: this kernel swaps nothing while "
		     "vm.swappiness is 0");
		return SWAP_NO_SWAP;
	}
	move->piece = PIECE;
	return SWAP_UNDER_WAY;
}

/* A page stays charged until it is written, and then reclaimed once more. */
static bool _awaits_disk(const struct move *move)
{
	return _stat(move, "file_writeback") + _stat(move, "file_dirty") >
	       WORTH_WAITING_FOR;
}

static enum swap _reclaim_all(struct move *move)
{
	int64_t least = _resident(move);
	msec_t fell_at = node_now();

	for (int idle = 0; (idle < IDLE_ROUNDS) && _has_more(move);) {
		enum swap state = _check_room(move);
		int64_t now;

		if (state == SWAP_UNDER_WAY)
			state = _reclaim_piece(move);
		if ((state != SWAP_UNDER_WAY) || !move->goes_on())
			return state;
		if ((now = _resident(move)) <= least - LEAST_PROGRESS) {
			least = now;
			fell_at = node_now();
			idle = 0;
		} else if (_awaits_disk(move) &&
			   (node_now() - fell_at < WRITE_PATIENCE)) {
			usleep(POLL_USEC);
			idle = 0;
		} else {
			idle++;
		}
	}
	return SWAP_DONE;
}

/*
 * A limit may be below what is in swap, and bars no page from coming back. So
 * the limits are put back at once, and a resume has nothing to undo.
 */
static enum swap _reclaim_without_limits(struct move *move)
{
	static const char *const settings[][2] = {
		/* ConstrainSwapSpace */
		{ "memory.swap.max", "max" },
		{ "step_*/user/memory.swap.max", "max" },
		/* slurmstepd must not have to wait for a busy swap device. */
		{ "step_*/slurm/memory.swap.max", "0" },
		/* zswap would keep the pages in memory, compressed. */
		{ "memory.zswap.max", "0" },
	};
	struct overrides overrides = { 0 };
	msec_t began = node_now();
	int64_t before = _resident(move);
	enum swap state;

	for (size_t i = 0; i < LENGTH(settings); i++)
		job_cgroup_override(move->cgroup, settings[i][0],
				    settings[i][1], &overrides);
	state = _reclaim_all(move);
	job_cgroup_put_back(&overrides);
	if (state < FIRST_SWAP_FAILURE)
		TELL("the job's memory went from %" PRId64 " to %" PRId64
		     " MB in %" PRId64 " ms%s",
		     before / MB, _resident(move) / MB, node_now() - began,
		     (state == SWAP_DONE) ? "" : ", when the move was stopped");
	return state;
}

/* Only root can open memory.reclaim, so no job can take this lock. */
static bool _await_turn(const struct move *move)
{
	for (; move->goes_on(); usleep(POLL_USEC))
		if ((job_cgroup_number(move->cgroup->user, "cgroup.events",
				       "frozen") == 1) &&
		    !flock(move->reclaim, LOCK_EX | LOCK_NB))
			return true;
	return false;
}

extern enum swap swap_out(const struct job_cgroup *cgroup,
			  bool (*goes_on)(void))
{
	char *path = xstrdup_printf("%s/memory.reclaim", cgroup->job);
	struct move move = {
		.cgroup = cgroup,
		.goes_on = goes_on,
		.reclaim = open(path, O_WRONLY | O_CLOEXEC),
		.piece = PIECE_WITH_SWAPPINESS,
	};
	enum swap state = SWAP_UNDER_WAY;

	if (move.reclaim < 0) {
		TELL("cannot lend memory: cannot open %s, which needs Linux "
		     "5.19 and the memory controller: %m",
		     path);
		xfree(path);
		return SWAP_NO_CGROUP;
	}
	if (_await_turn(&move))
		state = _reclaim_without_limits(&move);
	/* A hook that is being forked may have the descriptor too. */
	flock(move.reclaim, LOCK_UN);
	close(move.reclaim);
	xfree(path);
	return state;
}
