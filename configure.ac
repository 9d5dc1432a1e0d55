AC_INIT([slurm-releasable], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([build-aux])
AC_CONFIG_SRCDIR([src/plugins/select/cons_tres_releasable/slurm/entry.c])
AM_INIT_AUTOMAKE([foreign subdir-objects nostdinc tar-ustar])
AM_SILENT_RULES([yes])

AC_PROG_CC
: "${AR_FLAGS=cr}" "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
LT_INIT([disable-static])

AC_ARG_WITH([slurm-source],
  [AS_HELP_STRING([--with-slurm-source=DIR],
    [the configured source or build tree of the Slurm that will load the plugins;
     --without-slurm-source builds only the unit tests])])
AC_ARG_WITH([plugindir],
  [AS_HELP_STRING([--with-plugindir=DIR],
    [where to install the plugins: Slurm's PluginDir (default: LIBDIR/slurm)])],
  [plugindir=$withval], [plugindir='${libdir}/slurm'])
AC_ARG_ENABLE([werror],
  [AS_HELP_STRING([--enable-werror], [treat warnings in our own code as errors])])
AC_ARG_ENABLE([sanitizers],
  [AS_HELP_STRING([--enable-sanitizers], [run the unit tests under ASan and UBSan])])

AS_IF([test "x$with_slurm_source" != xno], [
  AC_MSG_CHECKING([for Slurm's source])
  AS_CASE([$with_slurm_source], [""|yes],
    [AC_MSG_ERROR([give --with-slurm-source=DIR: the tree that your Slurm was built from])])
  SLURM_BUILD=$(cd "$with_slurm_source" 2>/dev/null && pwd) ||
    AC_MSG_ERROR([--with-slurm-source: there is no folder $with_slurm_source])

  dnl Slurm may have been configured in a folder apart from its source.
  SLURM_SOURCE=$SLURM_BUILD
  AS_IF([test ! -f "$SLURM_SOURCE/META" && test -f "$SLURM_BUILD/Makefile"],
    [SLURM_SOURCE=$(sed -n 's/^abs_top_srcdir = //p' "$SLURM_BUILD/Makefile")])
  AS_IF([test ! -f "$SLURM_SOURCE/META" || test ! -f "$SLURM_SOURCE/slurm/slurm_errno.h"],
    [AC_MSG_ERROR([$SLURM_BUILD is not a Slurm source tree: it has no META and slurm/slurm_errno.h])])

  slurm_field() { sed -n "s/^[[ 	]]*$[]1:[[ 	]]*//p" "$SLURM_SOURCE/META"; }
  slurm_series=$(slurm_field Major).$(slurm_field Minor)
  slurm_version=$slurm_series.$(slurm_field Micro)
  AS_CASE([$slurm_series], [24.11|25.05|25.11|26.05], [],
    [AC_MSG_ERROR([Slurm $slurm_version is not supported; the plugin needs 24.11, 25.05, 25.11 or 26.05])])
  AS_IF([test ! -f "$SLURM_BUILD/config.h" || test ! -f "$SLURM_BUILD/slurm/slurm_version.h"],
    [AC_MSG_ERROR([the Slurm tree $SLURM_BUILD is not configured; run its ./configure first, with the options that your Slurm was built with])])
  AC_MSG_RESULT([$slurm_version in $SLURM_SOURCE])
])
AM_CONDITIONAL([WITH_SLURM], [test "x$with_slurm_source" != xno])

dnl Slurm's commands load the plugin without having the controller's symbols, and
dnl the controller's variables must win over the stand-ins that cons_tres defines.
dnl Distributions' default flags would break both.
plugin_safe() {
  for flag; do
    AS_CASE([$flag],
      [-fno-plt|-flto*|-ffat-lto-objects|-fvisibility=*|-fno-semantic-interposition], [],
      [-Wl,-Bsymbolic*|-Wl,-z,defs|-Wl,--no-undefined], [],
      [printf '%s ' "$flag"])
  done
}
CFLAGS=$(plugin_safe $CFLAGS)
LDFLAGS="$(plugin_safe $LDFLAGS)-Wl,-z,lazy"

dnl Slurm has this flag only with --enable-debug. It slows backfill by a tenth, so
dnl cons_tres goes without it where the site's own does.
STOCK_CFLAGS=-fno-strict-aliasing
AS_IF([grep '^CFLAGS =' "$SLURM_BUILD/Makefile" 2>/dev/null | grep -qv -e "$STOCK_CFLAGS"],
  [STOCK_CFLAGS=])
AC_SUBST([STOCK_CFLAGS])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral"
AS_IF([test "x$enable_werror" = xyes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AS_IF([test "x$enable_sanitizers" = xyes],
  [SANITIZER_FLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"])

AC_SUBST([SLURM_BUILD])
AC_SUBST([SLURM_SOURCE])
AC_SUBST([WARNING_CFLAGS])
AC_SUBST([SANITIZER_FLAGS])
AC_SUBST([plugindir])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
