/* Loading from memory, and what each handle needs to outlive. */
#include "api/support.h"

#include <stdlib.h>
#include <string.h>

static const char *const forms[] = {"features.sm_90.cubin", "features.zstd.fatbin",
                                    "features.lz4.fatbin", "features.cuobjdump.sass",
                                    "features.nvdisasm.sass"};

START_TEST(memory_gives_what_the_file_gives_and_is_not_needed_afterwards)
{
    struct example tiled = {forms[_i], "tiled", 8, 128, {"f32[128]", "i8:1", "{i32:4,f32[128]}"}};
    warpsim_arch *arch = open_arch("h100");
    warpsim_launch *launch = launch_example(&tiled);
    warpsim_module *module;
    warpsim_kernel *kernel;
    warpsim_error err;
    size_t size;
    char *bytes = read_fixture(tiled.file, &size);

    MUST(warpsim_module_parse(bytes, size, NULL, arch, NULL, &module, &err));
    explicit_bzero(bytes, size);
    free(bytes);
    MUST(warpsim_kernel_load(module, "tiled", &kernel, &err));
    warpsim_module_free(module);

    warpsim_result *result = predict(arch, kernel, launch);
    warpsim_kernel_free(kernel);
    warpsim_launch_free(launch);
    warpsim_arch_free(arch);

    warpsim_result *expected = predict_example(&tiled, "h100");
    ASSERT_SAME(result, expected);
    /* 8 blocks of 4 warps, each with one store. */
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_STORE_REQUESTS), 32);
    warpsim_result_free(expected);
    warpsim_result_free(result);
}
END_TEST

START_TEST(a_saved_profile_predicts_as_its_original)
{
    warpsim_arch *original = open_arch("h200"), *parsed;
    warpsim_kernel *kernel = load_example(&examples[0], original);
    warpsim_launch *launch = launch_example(&examples[0]);
    warpsim_error err;
    char *json;

    MUST(warpsim_arch_to_json(original, &json, &err));
    MUST(warpsim_arch_parse(json, strlen(json), &parsed, &err));
    warpsim_string_free(json);

    warpsim_result *a = predict(original, kernel, launch), *b = predict(parsed, kernel, launch);
    ASSERT_SAME(a, b);
    warpsim_result_free(a);
    warpsim_result_free(b);
    warpsim_launch_free(launch);
    warpsim_kernel_free(kernel);
    warpsim_arch_free(parsed);
    warpsim_arch_free(original);
}
END_TEST

/* A warp reads 4 sectors of indices, then as many of the table as the indices reach. */
static const struct {
    int stride, sectors;
} gathers[] = {{0, 4 + 1}, {1, 4 + 4}, {8, 4 + 32}};

START_TEST(a_callers_array_steers_the_addresses)
{
    struct example gather = {"stream.sm_90.cubin", "gather", 1, 32, {NULL}};
    warpsim_arch *arch = open_arch("h100");
    warpsim_kernel *kernel = load_example(&gather, arch);
    warpsim_launch *launch = launch_example(&gather);
    warpsim_error err;
    int32_t index[32];

    for (int i = 0; i < 32; i++)
        index[i] = i * gathers[_i].stride;
    MUST(warpsim_launch_add_buffer(launch, "i32", COUNT(index), index, &err));
    MUST(warpsim_launch_add_buffer(launch, "f32", 256, NULL, &err));
    MUST(warpsim_launch_add_buffer(launch, "f32", 32, NULL, &err));

    warpsim_result *result = predict(arch, kernel, launch);
    ck_assert_double_eq(warpsim_result_metric(result, WARPSIM_GLOBAL_LOAD_SECTORS),
                        gathers[_i].sectors);
    warpsim_result_free(result);
    warpsim_launch_free(launch);
    warpsim_kernel_free(kernel);
    warpsim_arch_free(arch);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, memory_gives_what_the_file_gives_and_is_not_needed_afterwards, forms);
    tcase_add_test(tests, a_saved_profile_predicts_as_its_original);
    ADD_ROWS(tests, a_callers_array_steers_the_addresses, gathers);
}
