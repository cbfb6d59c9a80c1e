/* Arenas, the notes kept in them, and hashing. */
#include "base/hash.h"
#include "base/notes.h"
#include "suite.h"

#include <string.h>

START_TEST(allocations_are_zeroed_aligned_and_apart)
{
    struct ws_arena arena = {0};
    unsigned char *blocks[200];
    size_t sizes[200];

    for (size_t i = 0; i < WS_COUNT(blocks); i++) {
        sizes[i] = 1 + ws_hash(i) % (i % 10 == 0 ? 40000 : 900);
        blocks[i] = ws_arena_alloc(&arena, sizes[i], 1);
        ck_assert_int_eq((uintptr_t)blocks[i] % (sizes[i] >= 64 ? 64 : _Alignof(max_align_t)), 0);
        ck_assert(blocks[i][0] == 0 && memcmp(blocks[i], blocks[i] + 1, sizes[i] - 1) == 0);
        memset(blocks[i], (int)i + 1, sizes[i]);
    }
    for (size_t i = 0; i < WS_COUNT(blocks); i++)
        ck_assert(blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1);
    ws_arena_free(&arena);
    ck_assert_ptr_nonnull(ws_arena_alloc(&arena, 0, 1));
    ws_arena_free(&arena);
}
END_TEST

START_TEST(a_size_that_overflows_is_refused)
{
    struct ws_arena arena = {0};

    ck_assert_ptr_null(ws_arena_alloc(&arena, SIZE_MAX / 2, 4));
    ck_assert_ptr_null(ws_arena_alloc(&arena, SIZE_MAX, 1));
}
END_TEST

START_TEST(strings_are_copied_and_formatted)
{
    struct ws_arena arena = {0};

    ck_assert_str_eq(ws_arena_strndup(&arena, "warpsim", 4), "warp");
    ck_assert_str_eq(ws_arena_printf(&arena, "%s_%d", "sm", 90), "sm_90");
    ck_assert_int_eq(strlen(ws_arena_printf(&arena, "%50000s", "")), 50000);
    ws_arena_free(&arena);
}
END_TEST

START_TEST(a_note_is_said_once_and_overflow_is_said_too)
{
    struct ws_notes notes = {0};

    ws_note(&notes, "guess %d", 0);
    ws_note(&notes, "guess 0");
    ck_assert_int_eq(notes.count, 1);
    for (int i = 1; i <= WS_MAX_NOTES; i++)
        ws_note(&notes, "guess %d", i);
    ck_assert_int_eq(notes.count, WS_MAX_NOTES);
    ck_assert_str_eq(notes.texts[1], "guess 1");
    ck_assert_ptr_nonnull(strstr(notes.texts[WS_MAX_NOTES - 1], "More was assumed"));
    ws_notes_free(&notes);
}
END_TEST

START_TEST(hashes_are_splitmix64_and_uniform)
{
    double sum = 0;

    ck_assert_uint_eq(ws_hash(0), 0xe220a8397b1dcdafU); /* that generator's first value from 0 */
    for (uint64_t key = 0; key < 10000; key++)
        sum += ws_hash_unit(key);
    ck_assert_double_eq_tol(sum / 10000, 0.5, 0.01);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, allocations_are_zeroed_aligned_and_apart);
    tcase_add_test(tests, a_size_that_overflows_is_refused);
    tcase_add_test(tests, strings_are_copied_and_formatted);
    tcase_add_test(tests, a_note_is_said_once_and_overflow_is_said_too);
    tcase_add_test(tests, hashes_are_splitmix64_and_uniform);
}
