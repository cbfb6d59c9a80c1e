#include "cli/names.h"
#include "cli/signature.h"
#include "suite.h"

/* void blas::gemm<float, 16u, true>(float const*, unsigned int) */
#define GEMM "_ZN4blas4gemmIfLj16ELb1EEEvPKT_j"
/* (anonymous namespace)::scale(double*) */
#define HIDDEN "_ZN12_GLOBAL__N_15scaleEPd"
/* void apply<ops::Add<int> >(int*) */
#define APPLY "_Z5applyIN3ops3AddIiEEEvPi"
/* void
 * library::version_300001::detail::Reduce<library::version_300001::detail::Policy<int>::Newest>
 * (library::version_300001::detail::Share, float const*, float, int) */
#define LONG "_ZN7library14version_3000016detail6ReduceINS1_6PolicyIiE6NewestEEEvNS1_5ShareEPKffi"

static const struct {
    const char *mangled, *typed;
    enum ws_match match;
} cases[] = {
    {GEMM, GEMM, WS_MATCH_WHOLLY},
    {GEMM, "void blas::gemm<float, 16u, true>(float const*, unsigned int)", WS_MATCH_NAME},
    {GEMM, "blas::gemm<float,16,true>(const float *, unsigned)", WS_MATCH_NAME},
    {GEMM, "blas::gemm<float, (unsigned int)16, (bool)1>", WS_MATCH_NAME},
    {GEMM, "gemm<float, 16, true>", WS_MATCH_PARTLY},
    {GEMM, "gemm<float>", WS_MATCH_PARTLY},
    {GEMM, "blas::gemm", WS_MATCH_PARTLY},
    {GEMM, "gemm", WS_MATCH_PARTLY},
    {GEMM, "gemm<float, 1>", WS_MATCH_NONE},
    {GEMM, "gemm<float, 16, false>", WS_MATCH_NONE},
    {GEMM, "gemm(int*)", WS_MATCH_NONE},
    {GEMM, "emm", WS_MATCH_NONE},
    {GEMM, "blas", WS_MATCH_NONE},
    {GEMM, "", WS_MATCH_NONE},
    {HIDDEN, "scale", WS_MATCH_PARTLY},
    {APPLY, "apply<ops::Add<int>>", WS_MATCH_NAME},
    {APPLY, "apply<Add<int>>", WS_MATCH_PARTLY},
    {APPLY, "Add<int>", WS_MATCH_NONE},
    {LONG, "Reduce<Policy<int>::Newest>(Share, float const*, float, int)", WS_MATCH_PARTLY},
    {"saxpy", "saxpy(int, float*)", WS_MATCH_NAME},
    {"f", "float", WS_MATCH_NONE}, /* a demangler would read "f" as a type */
};

START_TEST(a_name_matches_as_people_write_it)
{
    struct ws_arena arena = {0};
    struct ws_kernel_name kernel = ws_demangle(&arena, cases[_i].mangled);
    enum ws_match match = ws_match_kernel(&arena, &kernel, cases[_i].typed);

    ck_assert_msg(match == cases[_i].match, "'%s' for %s: got %d", cases[_i].typed, kernel.name,
                  match);
    ws_arena_free(&arena);
}
END_TEST

START_TEST(a_name_is_parted_from_its_parameters)
{
    struct ws_arena arena = {0};

    ck_assert_str_eq(ws_demangle(&arena, HIDDEN).name, "(anonymous namespace)::scale");
    ck_assert_str_eq(ws_demangle(&arena, GEMM).parameters, "(float const*, unsigned int)");
    ck_assert_str_eq(ws_demangle(&arena, "_Zbroken").name, "_Zbroken");
    ws_arena_free(&arena);
}
END_TEST

START_TEST(only_a_long_name_loses_its_namespaces)
{
    struct ws_arena arena = {0};
    struct ws_kernel_name kernel = ws_demangle(&arena, LONG);

    ck_assert_str_eq(ws_brief_name(&arena, kernel.name, kernel.parameters),
                     "Reduce<Policy<int>::Newest>(Share, float const*, float, int)");
    ck_assert_str_eq(ws_brief_name(&arena, "blas::gemm", "(int)"), "blas::gemm(int)");
    ws_arena_free(&arena);
}
END_TEST

START_TEST(a_signature_tells_which_arguments_fit)
{
    static const warpsim_param params[] = {{0, 40}, {40, 8}, {48, 4}, {52, 4}};
    const warpsim_kernel_info kernel = {.name = LONG, .params = params, .param_count = 4};
    const char *given[] = {"{i32:1}", "i32[4]", "I32:2", "u32:3"};
    struct ws_arena arena = {0};
    struct ws_words notes = {0};

    ck_assert_str_eq(
        ws_argument_pattern(&arena, &kernel),
        "--arg '{40 BYTES OF MEMBERS}' --arg 'f32[COUNT]' --arg f32:VALUE --arg i32:VALUE");
    ck_assert_ptr_null(ws_argument_pattern(&arena, &(warpsim_kernel_info){.name = "saxpy"}));
    ws_note_mistyped(&arena, &kernel, &(struct ws_words){given, 4}, &notes);
    ck_assert_uint_eq(notes.count, 1);
    ck_assert_ptr_nonnull(strstr(notes.items[0], "Argument 3 is I32:2"));
    ws_arena_free(&arena);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, a_name_matches_as_people_write_it, cases);
    tcase_add_test(tests, only_a_long_name_loses_its_namespaces);
    tcase_add_test(tests, a_signature_tells_which_arguments_fit);
    tcase_add_test(tests, a_name_is_parted_from_its_parameters);
}
