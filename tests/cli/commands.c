/* Each command's answers, end to end. */
#include "program.h"

#include <stdio.h>
#include <stdlib.h>

#define EVEN_STORE                                                                                 \
    "tree/tests/fixtures/stream.sm_90.cubin --kernel even_store --arch h100 --arg i32[384000]"
#define SAXPY "tree/tests/fixtures/stream.sm_90.cubin --kernel saxpy"

START_TEST(a_prediction_has_every_promised_key)
{
    static const char *const numbers[] = {"time_us",
                                          "cycles",
                                          "waves",
                                          "registers",
                                          "occupancy/achieved",
                                          "counters/warp_instructions",
                                          "counters/thread_instructions",
                                          "counters/global_load_requests",
                                          "counters/global_load_sectors",
                                          "counters/global_store_requests",
                                          "counters/global_store_sectors",
                                          "counters/global_load_lines",
                                          "counters/shared_wavefronts",
                                          "counters/l2_sectors",
                                          "counters/dram_read_bytes",
                                          "counters/dram_write_bytes"};
    const cJSON *json = json_of(EVEN_STORE " --grid 1000 --block 32x12 --json");

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        ck_assert_double_ge(number_at(json, numbers[i]), 0);
    ck_assert_double_lt(number_at(json, "range_us/0"), number_at(json, "time_us"));
    ck_assert_double_gt(number_at(json, "range_us/1"), number_at(json, "time_us"));
    ck_assert_double_eq(number_at(json, "counters/global_store_bytes"), 192000 * 4);
    ck_assert_double_eq(number_at(json, "occupancy/blocks_per_sm"), 5); /* of 12 warps, in 64 */
    ck_assert_double_eq(number_at(json, "occupancy/warps_per_sm"), 60);
    ck_assert_double_eq(number_at(json, "occupancy/theoretical"), 60.0 / 64);
    ck_assert_str_eq(text_at(json, "occupancy/limiters/0"), "warps");
    ck_assert_str_ne(text_at(json, "bottleneck"), "");
    ck_assert(cJSON_IsArray(json_at(json, "assumptions")));
    ck_assert(!cJSON_HasObjectItem(json, "stalls") && !cJSON_HasObjectItem(json, "advice"));
}
END_TEST

START_TEST(the_text_gives_the_main_facts_on_one_screen)
{
    const char *text = output_of("--arch gk210 --block 129");
    int lines = 0;

    assert_contains(text, "K80");
    assert_contains(text, "modulo_loop (the built-in example)");
    assert_contains(text, "1 block of 129 threads");
    assert_contains(text, "94% (12 blocks and 60 warps per SM), limited by warp slots");
    assert_contains(text, "Schedulers  2 1 1 1");
    assert_contains(text, "Bottleneck");
    for (; *text; text++)
        lines += *text == '\n';
    ck_assert_int_le(lines, 24);
}
END_TEST

static const char *const spellings[] = {
    "--arch 'RTX 2080-Ti' --block 32x12 --shared 48K --grid 4 --json",
    "--ARCH=rtx2080ti --Block 32X12x1 --shared '48 KiB' --grid 0x4 --json --cache WARM",
    "predict --arch rtx2080ti --block 'dim3(32, 12)' --shared 48kb --size 97,12 --json",
    "--arch rtx2080ti --block 32×12 --let K=1024 --shared 48*K --grid threads/96 --json",
    "--json --arch h100 --arch rtx2080ti -D W=12 --block 32,W --shared 49152 --grid 2^2",
};

START_TEST(options_as_people_type_them_give_the_same_answer)
{
    char *clean =
        strdup(output_of("--arch rtx2080ti --block 32,12 --shared 49152 --grid 4 --json"));

    ck_assert_str_eq(output_of(spellings[_i]), clean);
    free(clean);
}
END_TEST

START_TEST(overrides_reach_the_profile_and_the_kernel)
{
    double time = number_at(json_of("--arch tu102 --block 32 --clock 1000 --json"), "time_us");

    ck_assert_double_eq_tol(
        number_at(json_of("--arch tu102 --block 32 --clock 2GHz --json"), "time_us"), time / 2,
        time / 100);

    const cJSON *json = json_of("--arch tu102 --block 32 --grid 60 --sms 3 "
                                "--set limits.blocks_per_sm=5 --regs 40 --json");
    ck_assert_double_eq(number_at(json, "waves"), 4);
    ck_assert_double_eq(number_at(json, "registers"), 40);
}
END_TEST

START_TEST(a_cold_cache_reads_from_dram)
{
#define SMALL                                                                                      \
    SAXPY " --arch h100 --let N=64K --size N --block 256 --json --arg N --arg f32:2 --arg f32[N] " \
          "--arg f32[N]"
    ck_assert_double_eq(number_at(json_of(SMALL), "counters/dram_read_bytes"), 0);
    ck_assert_double_eq_tol(number_at(json_of(SMALL " --cache cold"), "counters/dram_read_bytes"),
                            2 * 4 * 65536, 8192);
}
END_TEST

START_TEST(a_default_block_is_stated)
{
    assert_contains(text_at(json_of("--arch h100 --json"), "assumptions/0"), "128 threads");
}
END_TEST

static const struct {
    const char *words, *limiters;
    int blocks;
} occupancies[] = {
    {"--arch gf110 --block 16x16 --regs 25 --static-shared 3568", "[\"registers\"]", 4},
    {"--arch gf110 --block 7,3,3 --regs 63 --shared 6K", "[\"blocks\",\"registers\",\"shared\"]",
     8},
    {"--arch ga100 --block 224 --regs 92", "[\"registers\"]", 2},
    {"--arch k40c --block 32 --regs 16 --shared 8K --prefer L1", "[\"shared\"]", 2},
    {"--arch tu102 --block 32 --regs 16 --shared 8K --carveout 50", "[\"shared\"]", 4},
    {"--arch h100 --block 32 --regs 16 --barriers 16", "[\"barriers\"]", 4},
    {"tree/tests/fixtures/shared.sm_90.cubin --kernel banks_f64 --arch h100 --block 32",
     "[\"shared\"]", 13},
};

START_TEST(occupancy_comes_from_numbers_or_a_file)
{
    char words[200];

    snprintf(words, sizeof words, "occupancy %s --json", occupancies[_i].words);

    const cJSON *occupancy = json_at(json_of(words), "occupancy");
    char *limiters = cJSON_PrintUnformatted(json_at(occupancy, "limiters"));
    ck_assert_double_eq(number_at(occupancy, "blocks_per_sm"), occupancies[_i].blocks);
    ck_assert_str_eq(limiters, occupancies[_i].limiters);
    ck_assert(!cJSON_HasObjectItem(occupancy, "achieved"));
    free(limiters);
}
END_TEST

START_TEST(occupancy_says_what_a_block_is_charged)
{
    const char *text = output_of("occupancy --arch ga102 --block 64 --static-shared 4224");

    assert_contains(text, "charged 5248 bytes");
    assert_contains(text, "Registers are no limit");
}
END_TEST

START_TEST(kernels_are_listed_demangled_and_filtered)
{
    const char *text = output_of("kernels tree/tests/fixtures/features.sm_90.cubin");

    assert_contains(text, "demo::divide<float>(float*, float)");
    assert_contains(text, "tiled(8 B, 1 B, 16 B)");
    assert_contains(output_of("kernels tree/tests/fixtures/features.sm_90.cubin fill --mangled"),
                    "_Z4fillPi");
    assert_contains(output_of("kernels tree/tests/fixtures/features.sm_90.cubin nothing"),
                    "None of the 7");

    const cJSON *json = json_of(
        "kernels tree/tests/fixtures/features.zstd.fatbin --arch a100 --filter DIV*int --json");
    ck_assert_int_eq(cJSON_GetArraySize(json_at(json, "kernels")), 1);
    ck_assert_str_eq(text_at(json, "kernels/0/name"), "demo::divide<int>");
    ck_assert_double_eq(number_at(json, "kernels/0/sm"), 80);
    ck_assert_double_eq(number_at(json, "kernels/0/parameters/1/bytes"), 4);
}
END_TEST

START_TEST(a_template_instance_is_picked_as_people_write_it)
{
    const cJSON *json =
        json_of("tree/tests/fixtures/features.sm_90.cubin --kernel 'divide< float >' --arch h100 "
                "--block 32 --arg f32[32] --arg f32:3 --json");

    ck_assert_str_eq(text_at(json, "kernel"), "demo::divide<float>");
}
END_TEST

START_TEST(archs_lists_and_shows_profiles)
{
    const char *text = output_of("archs");

    assert_contains(text, "\n  k80 ");
    assert_contains(text, "measured");
    assert_contains(text, "taken from documents only");
    ck_assert_str_eq(text_at(json_of("archs --json"), "archs/0/name"), "gt200");
    text = output_of("archs K80 --sms 26");
    assert_contains(text, "26 SMs");
    assert_contains(text, "[set by the user]");
    assert_contains(text, "[documented: ");
}
END_TEST

START_TEST(a_profile_from_devicequery_is_saved_and_used)
{
#define QUERY "archs --from-devicequery tree/tests/arch/listings/new.txt"
    assert_contains(run_warpsim(QUERY).err, "2 devices");

    double sms = number_at(json_of(QUERY " --device 1"), "sms");
    assert_contains(output_of(QUERY " --device 1 --output mine.json"), "Wrote mine.json");
    ck_assert_double_eq(
        number_at(json_of("--arch mine.json --block 32 --grid 1000 --json"), "active_sms"), sms);

    assert_contains(run_warpsim("archs k80 --output mine.json").err, "--force");
    ck_assert_double_eq(number_at(json_of("archs mine.json --json"), "sms"), sms);
    output_of("archs k80 --output mine.json --force");
    ck_assert_double_eq(number_at(json_of("archs mine.json --json"), "sms"), 13);
}
END_TEST

START_TEST(a_comparison_holds_the_same_predictions_as_single_runs)
{
    double first = number_at(json_of("--arch gk210 --block 128 --json"), "time_us");
    double second = number_at(json_of("--arch gk210 --block 129 --json"), "time_us");
    const cJSON *json = json_of(_i ? "compare --arch gk210 --block 128 --vs --block 129 --json"
                                   : "compare --arch gk210 --block 128 --block 129 --json");

    ck_assert_double_eq(number_at(json, "results/0/time_us"), first);
    ck_assert_double_eq(number_at(json, "results/1/time_us"), second);
    ck_assert_double_eq_tol(number_at(json, "results/1/relative_time"), second / first, 1e-9);
    ck_assert_str_eq(text_at(json, "results/1/label"), "block 129");
    assert_contains(text_at(json, "verdict"), "A is 1.");
}
END_TEST

START_TEST(forgotten_dynamic_shared_memory_is_noted)
{
    write_text("k.json", "{\"version\": 1, \"body\": "
                         "[{\"op\": \"store\", \"buffer\": \"shared\", \"index\": \"thread\"}]}");
    assert_contains(output_of("k.json --arch h100 --json"), "the launch has none");
    assert_lacks(output_of("k.json --arch h100 --json --shared 512"), "the launch has none");
}
END_TEST

START_TEST(a_name_defined_twice_makes_two_sides)
{
    const cJSON *json =
        json_of("compare --arch gk210 --let B=128 --let G=2 --let B=129 --grid G --block B --json");

    ck_assert_double_eq(number_at(json, "results/0/block/0"), 128);
    ck_assert_double_eq(number_at(json, "results/1/block/0"), 129);
    ck_assert_double_eq(number_at(json, "results/1/grid/0"), 2);
    ck_assert_str_eq(text_at(json, "results/1/label"), "B=129");
}
END_TEST

START_TEST(a_side_replaces_the_arguments_and_the_grid)
{
    const char *text = output_of(
        "compare " EVEN_STORE " --grid 1000 --block 32x12 --vs --kernel saxpy --arch h200 "
        "--size 1M --block 256 --arg i32:1M --arg f32:2 --arg f32[1M] --arg f32[1M]");

    assert_contains(text, "A: h100, even_store");
    assert_contains(text, "H200");
    assert_contains(text, " 4096\n");
}
END_TEST

START_TEST(help_and_version_succeed)
{
    assert_contains(output_of("--version"), "warpsim 0.");
    assert_contains(output_of("--help"), "occupancy");
    assert_contains(output_of("help sweep"), "Usage: warpsim sweep");
    assert_contains(output_of("compare -h"), "--vs");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, a_prediction_has_every_promised_key);
    tcase_add_test(tests, the_text_gives_the_main_facts_on_one_screen);
    ADD_ROWS(tests, options_as_people_type_them_give_the_same_answer, spellings);
    tcase_add_test(tests, overrides_reach_the_profile_and_the_kernel);
    tcase_add_test(tests, a_cold_cache_reads_from_dram);
    tcase_add_test(tests, a_default_block_is_stated);
    ADD_ROWS(tests, occupancy_comes_from_numbers_or_a_file, occupancies);
    tcase_add_test(tests, occupancy_says_what_a_block_is_charged);
    tcase_add_test(tests, kernels_are_listed_demangled_and_filtered);
    tcase_add_test(tests, a_template_instance_is_picked_as_people_write_it);
    tcase_add_test(tests, archs_lists_and_shows_profiles);
    tcase_add_test(tests, a_profile_from_devicequery_is_saved_and_used);
    tcase_add_loop_test(tests, a_comparison_holds_the_same_predictions_as_single_runs, 0, 2);
    tcase_add_test(tests, forgotten_dynamic_shared_memory_is_noted);
    tcase_add_test(tests, a_name_defined_twice_makes_two_sides);
    tcase_add_test(tests, a_side_replaces_the_arguments_and_the_grid);
    tcase_add_test(tests, help_and_version_succeed);
}
