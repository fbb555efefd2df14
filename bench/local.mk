EXTRA_DIST += \
	bench/bench.h \
	bench/cpu.c \
	bench/data.c \
	bench/gpu.c \
	bench/gpu_peers.cu \
	bench/gpu_peers.h \
	bench/kernels \
	bench/main.c \
	bench/measure.c \
	bench/run.sh

# `make bench BENCH_TARGETS=cuda` measures fewer targets.
.PHONY: bench
bench: kcc$(EXEEXT)
	@KCC=./kcc$(EXEEXT) CC='$(CC)' FC='$(FC)' NVCC='$(NVCC)' $(SHELL) $(srcdir)/bench/run.sh $(BENCH_TARGETS)
