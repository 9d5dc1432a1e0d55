# packaging/build defines releasable_version and the slurm_* macros.

# Slurm cannot load a plugin that is bound at once or optimized at link time.
%global _lto_cflags %{nil}
%undefine _strict_symbol_defs_build
# Plugins are no public libraries, and the commands name their own Python.
%global __provides_exclude_from ^%{slurm_plugindir}/.*$
%global __requires_exclude_from ^%{_datadir}/.*$
%undefine __brp_mangle_shebangs

Name:           slurm-releasable
Version:        %{releasable_version}
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Commands for a Slurm cluster with releasable licenses
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
BuildRequires:  autoconf automake libtool gcc make
Requires:       python3 >= 3.11
Requires:       python3-charset-normalizer
Requires:       python3-click
Requires:       python3-clustershell
Requires:       python3-jinja2
Requires:       python3-rich

%description
The releasable command checks a configuration, shows who waits for which
licenses, prepares a rollback, and reads license servers. A controller needs it
for the plugin's queries of those servers.

%package plugins
Summary:        Slurm plugins that release a suspended job's licenses
Requires:       %{slurm_package} = %{slurm_version}
Recommends:     %{name}

%description plugins
With select/cons_tres_releasable, an urgent job suspends a long one, uses its
licenses and hands them back. Two proctrack plugins run hooks on the nodes.

Slurm loads only plugins built for its own point release, so this package
requires that release.

%prep
%setup -q

%build
autoreconf -i
%configure --with-slurm-source='%{slurm_source}' --with-plugindir='%{slurm_plugindir}'
%make_build all releasable-planner

%check
%make_build check

%install
packaging/install-plugins %{buildroot} '%{slurm_plugindir}'
# rpm extracts debug information from executable files only.
chmod 755 %{buildroot}%{slurm_plugindir}/*.so
packaging/install-tools %{buildroot}

# The plugin starts `releasable` for each query, and a handover waits for that.
%posttrans
python3 -m compileall -q /usr/share/slurm-releasable || :

%preun
if [ "$1" = 0 ]; then
	systemctl --no-reload disable --now releasable-metrics.timer >/dev/null 2>&1 || :
	find /usr/share/slurm-releasable -name __pycache__ -prune -exec rm -r {} + || :
fi

%files
%license COPYING
/usr/bin/releasable
/usr/libexec/slurm-releasable
/usr/lib/systemd/system/releasable-metrics.*
/usr/share/slurm-releasable
/usr/share/man/man1/releasable.1*

%files plugins
%license COPYING
%doc README.md docs
%{slurm_plugindir}/*.so
%config(noreplace) /etc/logrotate.d/slurm-releasable
/usr/share/slurm-releasable-plugins
/usr/share/man/man5/releasable.conf.5*
