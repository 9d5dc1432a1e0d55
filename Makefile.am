ACLOCAL_AMFLAGS = -I build-aux

# Automake's own definitions would clash with those in Slurm's config.h.
DEFS = -D_GNU_SOURCE= -DRELEASABLE_VERSION='"$(VERSION)"'
AM_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/src/plugins/select/cons_tres_releasable
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)

EXTRA_DIST = README.md docs etc man
CLEANFILES = $(EXTRA_PROGRAMS)

include src/common/sources.am
include src/plugins/select/cons_tres_releasable/sources.am
include src/plugins/proctrack/sources.am
include src/planner/sources.am
include tests/c/tests.am

if WITH_SLURM
AM_DISTCHECK_CONFIGURE_FLAGS = --with-slurm-source=$(SLURM_BUILD)
slurm_includes = -DHAVE_CONFIG_H -isystem $(SLURM_BUILD) -isystem $(SLURM_SOURCE)

# Threads may still be in our code when Slurm unloads a plugin.
plugin_ldflags = -module -avoid-version -shared -Wl,-z,nodelete

noinst_LTLIBRARIES = libshared.la libstock.la
libshared_la_SOURCES = $(core_sources) $(common_sources)

# The site's own cons_tres, with the entry points that we wrap renamed, and one
# function that slurm/stock.c guards.
stock_files = \
	stock/cons_helpers.c stock/dist_tasks.c stock/gres_select_filter.c \
	stock/gres_select_util.c stock/gres_sock_list.c stock/job_resources.c \
	stock/job_test.c stock/node_data.c stock/part_data.c stock/select_cons_tres.c
nodist_libstock_la_SOURCES = $(stock_files)
libstock_la_CFLAGS = -pthread $(STOCK_CFLAGS)
libstock_la_CPPFLAGS = $(slurm_includes) -DSLURM_PLUGIN_DEBUG \
	-Dinit=stock_init \
	-Dfini=stock_fini \
	-Dplugin_id=stock_plugin_id \
	-Dplugin_name=stock_plugin_name \
	-Dplugin_type=stock_plugin_type \
	-Dplugin_version=stock_plugin_version \
	-Dselect_p_job_begin=stock_job_begin \
	-Dselect_p_job_fini=stock_job_fini \
	-Dselect_p_job_resized=stock_job_resized \
	-Dselect_p_job_resume=stock_job_resume \
	-Dselect_p_job_suspend=stock_job_suspend \
	-Dselect_p_job_test=stock_job_test \
	-Dselect_p_node_init=stock_node_init \
	-Dselect_p_reconfigure=stock_reconfigure \
	-Dselect_p_select_nodeinfo_set=stock_nodeinfo_set \
	-Dselect_p_select_nodeinfo_set_all=stock_nodeinfo_set_all \
	-Dcore_array_or=stock_core_array_or
CLEANFILES += $(stock_files)

# Make does not see by itself that the renames above have changed.
$(stock_files): $(srcdir)/Makefile.am
	$(AM_V_GEN)$(MKDIR_P) stock && \
	echo '#include "src/plugins/select/cons_tres/$(@F)"' > $@

plugin_LTLIBRARIES = \
	select_cons_tres_releasable.la \
	proctrack_linuxproc_releasable.la \
	proctrack_cgroup_releasable.la

select_cons_tres_releasable_la_SOURCES = $(controller_sources)
select_cons_tres_releasable_la_CPPFLAGS = $(AM_CPPFLAGS) $(slurm_includes)
select_cons_tres_releasable_la_LDFLAGS = $(plugin_ldflags)
select_cons_tres_releasable_la_LIBADD = libshared.la libstock.la

proctrack_linuxproc_releasable_la_SOURCES = $(node_sources)
proctrack_linuxproc_releasable_la_CPPFLAGS = $(AM_CPPFLAGS) $(slurm_includes) -DWRAPPED='"linuxproc"'
proctrack_linuxproc_releasable_la_LDFLAGS = $(plugin_ldflags)
proctrack_linuxproc_releasable_la_LIBADD = libshared.la

proctrack_cgroup_releasable_la_SOURCES = $(node_sources)
proctrack_cgroup_releasable_la_CPPFLAGS = $(AM_CPPFLAGS) $(slurm_includes) -DWRAPPED='"cgroup"'
proctrack_cgroup_releasable_la_LDFLAGS = $(plugin_ldflags)
proctrack_cgroup_releasable_la_LIBADD = libshared.la

# Slurm opens the .so files itself.
install-data-hook:
	cd '$(DESTDIR)$(plugindir)' && rm -f $(plugin_LTLIBRARIES)

uninstall-local:
	for plugin in $(plugin_LTLIBRARIES); do \
		rm -f "$(DESTDIR)$(plugindir)/$${plugin%.la}.so"; \
	done
else
AM_DISTCHECK_CONFIGURE_FLAGS = --without-slurm-source
endif
