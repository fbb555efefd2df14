libkcc_a_SOURCES += \
	passes/patches/boxes.c passes/patches/choose.c passes/patches/deferral.c passes/patches/footprints.c \
	passes/patches/packs.c passes/patches/patches.c passes/patches/patches.h passes/patches/points.c \
	passes/patches/anchors.c passes/patches/neighbours.c passes/patches/short_ways.c \
	passes/patches/transposes.c passes/patches/unpacking.c
