/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An LD_AUDIT library for slurmctld. It adds up the CPU time of the plugin's
 * job test, less that of the cons_tres test inside it, in the file that
 * STOPWATCH names. The difference of two whole cycles would drown in noise.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define RUN_NOW 0
#define PARAMETERS \
	void *job, void *nodes, uint32_t least, uint32_t most, \
		uint32_t wanted, uint16_t mode, void *candidates, \
		void *preemptees, void *excluded, void *will_run
#define ARGUMENTS \
	job, nodes, least, most, wanted, mode, candidates, preemptees, \
		excluded, will_run

/* Slurm's job write lock guards these. */
static struct totals {
	int64_t tests; /* of whether a job can run now */
	int64_t stock_tests;
	int64_t own_nanoseconds;
} *totals;

static int (*whole_test)(PARAMETERS), (*stock_test)(PARAMETERS);

static int64_t _now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static int _time_whole(PARAMETERS)
{
	int64_t began = _now();
	int rc = whole_test(ARGUMENTS);

	totals->own_nanoseconds += _now() - began;
	totals->tests += mode == RUN_NOW;
	return rc;
}

static int _time_stock(PARAMETERS)
{
	int64_t began = _now();
	int rc = stock_test(ARGUMENTS);

	totals->own_nanoseconds -= _now() - began;
	totals->stock_tests++;
	return rc;
}

unsigned la_version(unsigned version)
{
	int file = open(getenv("STOPWATCH"), O_RDWR | O_CREAT | O_TRUNC, 0644);

	if ((file < 0) || ftruncate(file, sizeof(*totals)))
		abort();
	totals = mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED,
		      file, 0);
	close(file);
	return version;
}

unsigned la_objopen(struct link_map *map, Lmid_t space, uintptr_t *cookie)
{
	if (!strstr(map->l_name, "select_cons_tres_releasable"))
		return LA_FLG_BINDFROM;
	return LA_FLG_BINDFROM | LA_FLG_BINDTO;
}

uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from,
		       uintptr_t *to, unsigned *flags, const char *name)
{
	/* dlsym() also reports the symbols of plugins that were not chosen. */
	Dl_info place;

	if (!strcmp(name, "stock_job_test")) {
		stock_test = (void *) symbol->st_value;
		return (uintptr_t) _time_stock;
	}
	if (strcmp(name, "select_p_job_test") ||
	    !dladdr((void *) symbol->st_value, &place) ||
	    !strstr(place.dli_fname, "releasable"))
		return symbol->st_value;
	whole_test = (void *) symbol->st_value;
	return (uintptr_t) _time_whole;
}
