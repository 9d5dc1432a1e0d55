/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "controller.h"

#include "bookkeeping.h"
#include "worker.h"

struct ledger ledger;
bool ledger_is_ready;

extern msec_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return SECONDS(now.tv_sec) + (now.tv_nsec / 1000000);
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
