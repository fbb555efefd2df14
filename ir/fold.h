/* Arithmetic on constants, as gcc has it on x86-64. Each gives null where C leaves the result undefined. */
#ifndef KCC_IR_FOLD_H
#define KCC_IR_FOLD_H

#include "ir/ir.h"

Expr *fold_integers(Module *module, Op op, const Expr *left, const Expr *right);
Expr *fold_conversion(Module *module, const Expr *constant, const Type *type);

#endif
