/* The Fortran back end. */
#ifndef KCC_FORTRAN_H
#define KCC_FORTRAN_H

#include "ir/ir.h"

/* Prints an IR_MAPPED module as one file of Fortran 2008, and leaves the module fit for nothing else. False after an
 * error has been reported. */
bool fortran_generate(Module *module, Text *out);

/* The C name of the bind(c) procedure that has the kernel's own parameters and result. */
const char *fortran_binding_name(const Module *module, const Function *kernel);

#endif
