/* Building variables and statements. */
#include "ir/ir.h"

Variable *ir_variable(Module *module, Name name, const Type *type, Location location)
{
    Variable *variable = NEW(module->arena, Variable);
    variable->name = name;
    variable->type = type;
    variable->location = location;
    return variable;
}

Variable *ir_temporary(Module *module, const Type *type, const char *name_format, ...)
{
    Brief brief;
    va_list arguments;
    va_start(arguments, name_format);
    const char *name = brief_vformat(&brief, module->arena, name_format, arguments);
    va_end(arguments);
    Variable *variable = ir_variable(module, intern(module->context, name), type, (Location){0});
    variable->is_generated = true;
    return variable;
}

Stmt *ir_stmt(Module *module, StmtKind kind, Location location)
{
    Stmt *stmt = NEW(module->arena, Stmt);
    stmt->kind = kind;
    stmt->location = location;
    return stmt;
}

Stmt *ir_add(Module *module, Block *block, Stmt *stmt)
{
    PUSH(module->arena, *block, stmt);
    return stmt;
}

Stmt *ir_add_value(Module *module, Block *block, StmtKind kind, Expr *value)
{
    Stmt *stmt = ir_stmt(module, kind, value ? value->location : (Location){0});
    stmt->value = value;
    return ir_add(module, block, stmt);
}

Stmt *ir_add_declare(Module *module, Block *block, Variable *variable, Expr *value)
{
    Stmt *stmt = ir_add_value(module, block, STMT_DECLARE, value ? ir_coerce(module, value, variable->type) : NULL);
    stmt->variable = variable;
    if (variable->location.file)
        stmt->location = variable->location;
    return stmt;
}

Stmt *ir_add_assign(Module *module, Block *block, Expr *target, Expr *value)
{
    Stmt *stmt = ir_add_value(module, block, STMT_ASSIGN, ir_coerce(module, value, target->type));
    stmt->target = target;
    stmt->location = target->location;
    return stmt;
}

void ir_add_comment(Module *module, Remarks *remarks, const char *text)
{
    /* Copies of a statement share its comments. */
    remarks->leading.capacity = remarks->leading.count;
    Comment *comment = NEW(module->arena, Comment);
    *comment = (Comment){.text = text, .is_block = true};
    PUSH(module->arena, remarks->leading, comment);
}

Stmt *ir_add_if(Module *module, Block *block, Expr *condition)
{
    Stmt *stmt = ir_stmt(module, STMT_IF, condition->location);
    stmt->condition = ir_test(module, condition);
    return ir_add(module, block, stmt);
}

void ir_add_break_if(Module *module, Block *block, Expr *condition, Location location)
{
    ir_add(module, &ir_add_if(module, block, condition)->body, ir_stmt(module, STMT_BREAK, location));
}

Stmt *ir_add_for(Module *module, Block *block, Variable *counter, Expr *first, Expr *end)
{
    Stmt *stmt = ir_stmt(module, STMT_FOR, counter->location);
    stmt->variable = counter;
    stmt->first = ir_convert(module, first, counter->type);
    stmt->op = OP_LESS;
    stmt->bound = ir_convert(module, end, counter->type);
    stmt->step = ir_int(module, 1);
    return ir_add(module, block, stmt);
}

void ir_add_all(Module *module, Block *block, Block more)
{
    EACH (Stmt, stmt, more)
        ir_add(module, block, stmt);
}

Expr *ir_add_temporary(Module *module, Block *block, const char *name, Expr *value)
{
    value = ir_decay(module, value);
    Variable *variable = ir_temporary(module, value->type, "%s", name);
    ir_add_declare(module, block, variable, value);
    return ir_use(module, variable);
}
