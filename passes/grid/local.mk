libkcc_a_SOURCES += \
	passes/grid/axes.c passes/grid/barriers.c passes/grid/collectives.c passes/grid/earliest.c passes/grid/grid.h \
	passes/grid/grids.c passes/grid/group.h passes/grid/groups.c passes/grid/held_rows.c passes/grid/inner_nests.c \
	passes/grid/launch.c passes/grid/lockstep.c passes/grid/nests.c passes/grid/registers.c passes/grid/rounds.c \
	passes/grid/rounds.h passes/grid/sharing.c passes/grid/spread.c passes/grid/streams.c passes/grid/strides.c \
	passes/grid/subtotals.c passes/grid/team_arrays.c passes/grid/teams.c passes/grid/totals.c passes/grid/wide.c \
	passes/grid/wide.h
