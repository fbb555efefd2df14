/* Compiles only if the runtime's declarations agree with the vendor's header. Repeating a typedef checks it. */
#define SPELLING(name) #name
#define EXPANSION(name) SPELLING(name)

#define SAME_VALUE(name, value) _Static_assert((name) == (value), #name " has another value");

/* A name that the header redirects with a macro, as to NAME_v2, is the symbol of an older function. */
#define SAME_FUNCTION(result, name, parameters)                                                                        \
    _Static_assert(_Generic(&name, result(*) parameters : 1, default : 0), #name " has another type");                 \
    _Static_assert(sizeof #name == sizeof EXPANSION(name), #name " is superseded");

#ifdef CHECK_CUDA

#include <cuda.h>

#include "cuda_api.h"

_Static_assert(_Generic((CUresult)0, unsigned : 1, default : 0), "CUresult is not unsigned");
CUDA_CONSTANTS(SAME_VALUE)
CUDA_FUNCTIONS(SAME_FUNCTION)

#else

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "opencl_api.h"

OPENCL_STATUSES(SAME_VALUE)
OPENCL_CONSTANTS(SAME_VALUE)
OPENCL_FUNCTIONS(SAME_FUNCTION)

#endif
