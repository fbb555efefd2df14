/* The files that are generated for each target. */
#ifndef KCC_CODEGEN_FILES_H
#define KCC_CODEGEN_FILES_H

#include "codegen/codegen.h"

const char *print_header(Module *module, Kernels kernels);

bool print_c_target(const Lowered *lowered, Generated *generated);
bool print_fortran_target(const Lowered *lowered, Generated *generated);
bool print_opencl_target(const Lowered *lowered, Generated *generated);
bool print_cuda_target(const Lowered *lowered, Generated *generated);

#endif
