# Unit tests are programs built on check.
UNIT_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)
UNIT_LIBS = libkcc.a $(CHECK_LIBS)
noinst_HEADERS += tests/unit/unit.h
