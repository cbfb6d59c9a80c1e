/* Compiled kernels, against what Nsight Compute counted on an H100. */
#include "base/file.h"
#include "kernels.h"
#include "suite.h"
#include "walk.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGS = 16 };

/* In these launches all blocks do the same. */
static const struct {
    const char *file, *id;
} launches[] = {
    {"scheduler", "modulo_loop/grid=1,block=32"},
    {"scheduler", "square_chain/grid=1,block=128"},
    {"scheduler", "four_paths/grid=1,block=256,width=1"},
    {"stream", "even_store/grid=1000,block=32x12"},
    {"stream", "chase/grid=1,block=1,table=4096"},
    {"shared", "transpose_tiled/grid=256x256,block=32x4"},
    {"shared", "reduce_divergent/grid=524288,block=64"},
    {"shared", "odd_even_sort/grid=1,block=512"},
    {"shared", "softmax/grid=65536,block=128"},
    {"compute", "matmul_wmma/grid=32x32,block=32"},
    {"compute", "option_price/grid=65536,block=256"},
    {"compute", "local_array/grid=132,block=128"},
};

static const char *const counters[] = {
    [WARP_INSTRUCTIONS] = "warp_instructions",  [THREAD_INSTRUCTIONS] = "thread_instructions",
    [LOAD_REQUESTS] = "global_load_requests",   [LOAD_SECTORS] = "global_load_sectors",
    [STORE_REQUESTS] = "global_store_requests", [STORE_SECTORS] = "global_store_sectors"};

static const cJSON *find_case(const cJSON *corpus, const char *id)
{
    const cJSON *launch;

    cJSON_ArrayForEach (launch, cJSON_GetObjectItem(corpus, "cases"))
        if (strcmp(cJSON_GetObjectItem(launch, "id")->valuestring, id) == 0)
            break;
    ck_assert_msg(launch, "no case %s", id);
    return launch;
}

static void open_case(struct walk *walk, const struct ws_kernel *kernel, const cJSON *launch)
{
    const char *args[MOST_ARGS] = {0}, **next = args;
    uint64_t grid[3], block[3];
    const cJSON *arg;

    for (int axis = 0; axis < 3; axis++) {
        grid[axis] =
            (uint64_t)cJSON_GetArrayItem(cJSON_GetObjectItem(launch, "grid"), axis)->valueint;
        block[axis] =
            (uint64_t)cJSON_GetArrayItem(cJSON_GetObjectItem(launch, "block"), axis)->valueint;
    }
    cJSON_ArrayForEach (arg, cJSON_GetObjectItem(launch, "args"))
        *next++ = arg->valuestring;

    uint32_t shared = (uint32_t)cJSON_GetObjectItem(launch, "shared")->valueint;
    ck_assert_int_eq(walk_open(walk, kernel, grid, block, shared, args), WARPSIM_OK);
}

START_TEST(one_block_gives_the_measured_counters)
{
    struct walk walk = {.skips = true};
    struct ws_kernel kernel;
    char path[64], *text;
    size_t size;

    ck_assert_int_eq(
        ws_read_file(source_path("corpus/h100.json"), SIZE_MAX / 2, &text, &size, NULL),
        WARPSIM_OK);

    cJSON *corpus = cJSON_ParseWithLength(text, size);
    const cJSON *launch = find_case(corpus, launches[_i].id);
    const cJSON *measured =
        cJSON_GetObjectItem(cJSON_GetObjectItem(launch, "measured"), "counters");
    snprintf(path, sizeof path, "tests/fixtures/%s.sm_90.cubin", launches[_i].file);
    load_kernel(&kernel, path, cJSON_GetObjectItem(launch, "kernel")->valuestring);
    open_case(&walk, &kernel, launch);

    uint64_t blocks = walk.launch.grid[0] * walk.launch.grid[1];
    ck_assert_int_eq(walk_block(&walk, blocks - 1), WARPSIM_OK);
    for (size_t i = 0; i < WS_COUNT(counters); i++) {
        double want = cJSON_GetObjectItem(measured, counters[i])->valuedouble;
        double got = (double)(walk.tallies[i] * blocks);

        ck_assert_msg(got == want, "%s %s: want %.0f, got %.0f", launches[_i].id, counters[i], want,
                      got);
    }
    walk_release(&walk);
    ws_kernel_release(&kernel);
    cJSON_Delete(corpus);
    free(text);
}
END_TEST

static const char *const targets[] = {"tests/fixtures/features.sm_75.cubin",
                                      "tests/fixtures/features.sm_90.cubin",
                                      "tests/fixtures/features.sm_120.cubin"};
static const uint64_t one[] = {1, 1, 1}, warp[] = {32, 1, 1};

/* The instructions of the last of `blocks` blocks. */
static uint64_t count(const char *path, const char *name, unsigned blocks, const char *const *args)
{
    struct ws_kernel kernel;
    struct walk walk = {0};

    load_kernel(&kernel, path, name);
    ck_assert_int_eq(walk_open(&walk, &kernel, (uint64_t[]){blocks, 1, 1}, warp, 0, args),
                     WARPSIM_OK);
    for (unsigned block = 0; block < blocks; block++) {
        walk.ran = 0;
        ck_assert_int_eq(walk_block(&walk, block), WARPSIM_OK);
    }
    walk_release(&walk);
    ws_kernel_release(&kernel);
    return walk.ran;
}

/* However many blocks came before: passed checks are no longer computed, and failed ones are. */
START_TEST(a_division_takes_its_slow_path_for_odd_operands_only)
{
    const char *name = "_ZN4demo6divideIfEEvPT_S1_";
    const char *ordinary[] = {"f32[32]", "f32:3", NULL}, *tiny[] = {"f32[32]", "f32:1e-40", NULL};
    uint64_t fast = count(targets[_i], name, 1, ordinary), slow = count(targets[_i], name, 1, tiny);

    ck_assert_uint_gt(slow, fast + 10);
    ck_assert_uint_eq(count(targets[_i], name, 100, ordinary), fast);
    ck_assert_uint_eq(count(targets[_i], name, 100, tiny), slow);
}
END_TEST

START_TEST(a_jump_table_is_followed_without_a_guess)
{
    for (unsigned which = 0; which < 3; which++) {
        const char *args[] = {"f32[32]", (const char *[]){"i32:0", "i32:1", "i32:2"}[which], NULL};
        struct ws_kernel kernel;
        struct ws_notes notes = {0};
        struct walk walk = {0};

        load_kernel(&kernel, targets[_i], "choose");
        ck_assert_int_eq(walk_open(&walk, &kernel, one, warp, 0, args), WARPSIM_OK);
        ck_assert_int_eq(walk_block(&walk, 0), WARPSIM_OK);
        ck_assert_uint_eq(walk.tallies[STORE_SECTORS], 4);
        ck_assert(!ws_run_notes(walk.run, &notes) && notes.count == 0);
        walk_release(&walk);
        ws_kernel_release(&kernel);
    }
}
END_TEST

START_TEST(a_note_gives_the_source_line)
{
    struct ws_kernel kernel;
    struct ws_notes notes = {0};
    struct walk walk = {0};

    load_kernel(&kernel, targets[_i], "lookup");
    ck_assert_int_eq(walk_open(&walk, &kernel, one, warp, 0, (const char *[]){"i32[32]", NULL}),
                     WARPSIM_OK);
    ck_assert_int_eq(walk_block(&walk, 0), WARPSIM_OK);
    ck_assert(ws_run_notes(walk.run, &notes));
    ck_assert_ptr_nonnull(
        strstr(notes.texts[0], "(features.cu:21) depends on the contents of argument 1"));
    ws_notes_free(&notes);
    walk_release(&walk);
    ws_kernel_release(&kernel);
}
END_TEST

/* The loop's trips matter; the two factors are only data. */
START_TEST(a_missing_argument_that_matters_is_named)
{
    struct ws_kernel kernel;
    struct walk walk = {0};

    load_kernel(&kernel, "tests/fixtures/scheduler.sm_90.cubin", "ffma_1");
    ck_assert_int_eq(walk_open(&walk, &kernel, one, warp, 0, (const char *[]){"f32[32]", NULL}),
                     WARPSIM_EINPUT);
    ck_assert_ptr_nonnull(strstr(walk.error.text, "parameter 4 of 4"));
    walk_release(&walk);
    ws_kernel_release(&kernel);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, one_block_gives_the_measured_counters, launches);
    ADD_ROWS(tests, a_division_takes_its_slow_path_for_odd_operands_only, targets);
    ADD_ROWS(tests, a_jump_table_is_followed_without_a_guess, targets);
    ADD_ROWS(tests, a_note_gives_the_source_line, targets);
    tcase_add_test(tests, a_missing_argument_that_matters_is_named);
}
