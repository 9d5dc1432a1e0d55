/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "slurm/plugin_state.h"

#include "slurm/bookkeeping.h"
#include "slurm/worker.h"

struct ledger ledger;
bool ledger_is_ready;

static msec_t _read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return SECONDS(now.tv_sec) + (now.tv_nsec / 1000000);
}

extern msec_t clock_now(void)
{
	return _read_clock(CLOCK_REALTIME);
}

extern msec_t clock_thread_cpu(void)
{
	return _read_clock(CLOCK_THREAD_CPUTIME_ID);
}

extern void ledger_enter(void)
{
	ledger.now = clock_now();
}

extern void ledger_leave(void)
{
	bookkeeping_flush();
	worker_wake(ledger.wake_at);
}
