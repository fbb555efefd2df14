#include "passes/analysis.h"
#include "sema/sema.h"
#include "tests/unit/unit.h"

#include <signal.h>

static Context *context;
static Module *module;

static void set_up(void)
{
    context = context_create();
    module = ir_module(context, "test", "", "test.k");
}

static void tear_down(void)
{
    context_destroy(context);
}

static Expr *variable_of(const Type *type, const char *name)
{
    return ir_use(module, ir_temporary(module, type, "%s", name));
}

static Expr *constant(TypeKind kind, int64_t value)
{
    return ir_integer(module, type_scalar(kind), value);
}

static void compile(const char *source)
{
    AstUnit *unit = parse(context, preprocess_string(context, &(PreprocessOptions){0}, "test.k", source));
    module = analyze(context, unit, &(SemaOptions){.module_name = "test", .prefix = "", .source_name = "test.k"});
    ck_assert_ptr_nonnull(module);
}

START_TEST(folds_as_c_does)
{
    ck_assert_int_eq(constant(TYPE_CHAR, 200)->integer, -56);
    ck_assert_int_eq(ir_binary(module, OP_ADD, constant(TYPE_UINT, UINT32_MAX), ir_int(module, 2))->integer, 1);
    ck_assert_int_eq(ir_binary(module, OP_LESS, ir_int(module, -1), constant(TYPE_UINT, 1))->integer, false);
    ck_assert_int_eq(ir_binary(module, OP_REMAINDER, ir_int(module, -7), ir_int(module, 2))->integer, -1);
    ck_assert_int_eq(ir_binary(module, OP_SHIFT_RIGHT, constant(TYPE_ULONG, -1), ir_int(module, 63))->integer, 1);
    /* By way of double, this would round down twice. */
    Expr *odd = constant(TYPE_LONG, (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1);
    ck_assert_double_eq(ir_convert(module, odd, type_scalar(TYPE_FLOAT))->real, 0x1.000002p60);
}
END_TEST

START_TEST(folds_only_comparisons_with_one_answer)
{
    Expr *u = variable_of(type_scalar(TYPE_UINT), "u"), *c = variable_of(type_scalar(TYPE_CHAR), "c");
    ck_assert(ir_is_integer(ir_binary(module, OP_LESS, u, ir_int(module, 0)), false));
    ck_assert(ir_is_integer(ir_binary(module, OP_GREATER_EQUAL, ir_int(module, 127), c), true));
    ck_assert(ir_is_integer(ir_binary(module, OP_NOT_EQUAL, c, ir_int(module, 128)), true));
    ck_assert(!ir_is_constant(ir_binary(module, OP_LESS_EQUAL, u, ir_int(module, 0))));
    ck_assert(!ir_is_constant(ir_binary(module, OP_LESS, c, ir_int(module, 127))));
    ck_assert(!ir_is_constant(ir_binary(module, OP_LESS, c, constant(TYPE_UINT, 1000))));
}
END_TEST

START_TEST(leaves_the_undefined_unfolded)
{
    Expr *one = ir_int(module, 1), *large = ir_real(module, type_scalar(TYPE_DOUBLE), 3e9);
    ck_assert_ptr_null(ir_evaluate(module, ir_binary(module, OP_DIVIDE, one, ir_int(module, 0))));
    ck_assert_ptr_null(ir_evaluate(module, ir_binary(module, OP_SHIFT_LEFT, one, ir_int(module, 32))));
    ck_assert_ptr_null(ir_evaluate(module, ir_convert(module, large, type_scalar(TYPE_INT))));
    ck_assert_int_eq(ir_convert(module, large, type_scalar(TYPE_UINT))->integer, 3000000000);
}
END_TEST

START_TEST(joins_offsets_but_not_across_rows)
{
    const Type *row = type_array(module, type_scalar(TYPE_FLOAT), ir_int(module, 4));
    Expr *rows = variable_of(type_pointer(module, row, false), "m");
    Expr *i = variable_of(type_scalar(TYPE_UINT), "i"), *j = variable_of(type_scalar(TYPE_INT), "j");
    ck_assert_str_eq(ir_expr_text(module, ir_index(module, ir_address(module, ir_index(module, rows, i)), j)),
                     "m[<long>(i) + <long>(j)]");
    ck_assert_str_eq(ir_expr_text(module, ir_index(module, ir_decay(module, ir_index(module, rows, i)), j)),
                     "(&m[i][0])[j]");
}
END_TEST

START_TEST(lays_out_structs)
{
    Type *type = type_struct_begin(module, intern(context, "s"), false);
    type_struct_add(module, type, intern(context, "c"), type_scalar(TYPE_CHAR));
    type_struct_add(module, type, intern(context, "d"), type_scalar(TYPE_DOUBLE));
    type_struct_add(module, type, intern(context, "h"), type_array(module, type_scalar(TYPE_SHORT), ir_int(module, 3)));
    type_struct_finish(module, type);
    ck_assert_uint_eq(type->fields.items[1]->offset, 8);
    ck_assert_uint_eq(type_size(type), 24);
}
END_TEST

START_TEST(clones_extents_with_their_variables)
{
    compile("kernel void f(int n, out int a[n][n]) { a[0][0] = n; }");
    Function *clone = ir_clone_function(module, LAST(module->functions));
    ck_assert_ptr_eq(clone->parameters.items[1]->type->element->extent->variable, clone->parameters.items[0]);
    ck_assert(!ir_block_uses(clone->body, LAST(module->functions)->parameters.items[0]));
}
END_TEST

START_TEST(verifier_finds_a_variable_out_of_scope)
{
    compile("kernel int f(int n) { int twice = 2 * n; return twice; }");
    Block *body = &LAST(module->functions)->body;
    *body = (Block){body->items + 1, 1, 1};
    ir_verify(module, IR_SOURCE, "a faulty pass");
}
END_TEST

START_TEST(follows_pointers_through_swaps_and_calls)
{
    compile("static void set(int *p) { *p = 1; }\n"
            "kernel void f(int n, int a[n], int b[n], int c[n]) {\n"
            "    int *p = a, *q = b, *t = p; p = q; q = t; set(p + c[0]); }");
    Kernel *kernel = describe_kernels(module).items[0];
    ck_assert(kernel->parameters.items[1]->is_written);
    ck_assert(kernel->parameters.items[2]->is_written);
    ck_assert(!kernel->parameters.items[3]->is_written);
}
END_TEST

static const struct {
    bool is_overwritten;
    const char *body;
} stores[] = {
    {true, "parallel for (int i = 0; i < m; i++) parallel for (int j = 0; j < n; j++) a[i][j] = 1;"},
    {true, "parallel for (int j = 0; j < n; j++) parallel for (int i = 0; i < m; i++) a[i][j] = 1;"},
    {false, "parallel for (int i = 0; i < m; i++) parallel for (int j = 0; j < m; j++) a[i][j] = 1;"},
    {false, "parallel for (int i = 0; i < m; i++) parallel for (int j = 1; j < n; j++) a[i][j] = 1;"},
    {false, "parallel for (int i = 0; i < m; i++) a[i][i] = 1;"},
    {false,
     "parallel for (int i = 0; i < m; i++) { if (i) continue; parallel for (int j = 0; j < n; j++) a[i][j] = 1; }"},
    {false,
     "if (m == 2) return; parallel for (int i = 0; i < m; i++) parallel for (int j = 0; j < n; j++) a[i][j] = 1;"},
};

START_TEST(proves_only_whole_overwrites)
{
    compile(arena_format(context->arena, "kernel void f(int m, int n, out int a[m][n]) { %s }", stores[_i].body));
    ck_assert_int_eq(describe_kernels(module).items[0]->parameters.items[2]->is_overwritten, stores[_i].is_overwritten);
}
END_TEST

START_TEST(substitutes_once_where_the_result_folds)
{
    Expr *k = variable_of(type_scalar(TYPE_INT), "k"), *four = ir_int(module, 4);
    Map shift = {0};
    map_put(module->arena, &shift, k->variable, ir_binary(module, OP_SUBTRACT, k, four));
    ck_assert(ir_equal(ir_substitute(module, ir_binary(module, OP_ADD, k, four), &shift), k));
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("ir");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, folds_as_c_does);
    tcase_add_test(tests, folds_only_comparisons_with_one_answer);
    tcase_add_test(tests, leaves_the_undefined_unfolded);
    tcase_add_test(tests, joins_offsets_but_not_across_rows);
    tcase_add_test(tests, substitutes_once_where_the_result_folds);
    tcase_add_test(tests, lays_out_structs);
    tcase_add_test(tests, clones_extents_with_their_variables);
    tcase_add_test_raise_signal(tests, verifier_finds_a_variable_out_of_scope, SIGABRT);
    tcase_add_test(tests, follows_pointers_through_swaps_and_calls);
    tcase_add_loop_test(tests, proves_only_whole_overwrites, 0, COUNT_OF(stores));
    Suite *suite = suite_create("ir");
    suite_add_tcase(suite, tests);
    return run_suite(suite);
}
