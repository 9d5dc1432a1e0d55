/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A job resumes with the hooks that it was suspended with, since one hook
 * undoes what another did. This covers a releasable.conf that has changed
 * meanwhile.
 */
#ifndef RELEASABLE_EARLIER_HOOKS_H
#define RELEASABLE_EARLIER_HOOKS_H

#include "core/state/ledger.h"

/*
 * For a restored holder, of which `config` was in force before. Does nothing
 * unless it is still to resume or be cleaned up. `config` must outlive it.
 */
extern void earlier_hooks_restore(struct holder *holder,
				  const struct config *config);

/* From now on the holder has the hooks of the file in force. */
extern void earlier_hooks_drop(struct ledger *ledger, struct holder *holder);

/*
 * The file may have been changed to mend this very hook. So an earlier
 * PreResume gives way if it cannot run, or has said no for ReleaseTimeout.
 */
extern void earlier_hooks_failed(struct ledger *ledger, struct holder *holder,
				 bool has_exited);

#endif
