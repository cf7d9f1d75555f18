AC_INIT([solver], [1])
AM_INIT_AUTOMAKE([foreign])
LT_INIT([disable-static])
AC_PROG_FC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
