AC_INIT([warpsim], [0.1.0])
AC_CONFIG_SRCDIR([include/warpsim.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
LT_INIT([pic-only])

PKG_CHECK_MODULES([DEPS], [libcjson libelf libxxhash libzstd liblz4])
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([Check is missing: make check needs it])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
