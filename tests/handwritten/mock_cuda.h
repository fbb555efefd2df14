/* What a test sees of mock_cuda.c. */
#ifndef MOCK_CUDA_H
#define MOCK_CUDA_H

#include "cuda_api.h"

enum { MOCK_MEMORY_BYTES = 1 << 20 };

typedef struct {
    int contexts; /* the depth of the context stack */
    int streams;
    int allocations; /* ever made */
    int waits;
    size_t bytes;   /* allocated now */
    CUresult fault; /* what waiting returns */
} MockCuda;

extern MockCuda mock_cuda;

#endif
