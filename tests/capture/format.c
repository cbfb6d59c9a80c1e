/* The writer and the reader, on memory that is the test's own. */
#include "base/file.h"
#include "base/hash.h"
#include "capture/gather.h"
#include "program.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <warpsim.h>

#define LOG "c/process-0.jsonl"
#define OK(call) ck_assert_msg((call) == WARPSIM_OK, "%s", err.text)

enum { WORDS = 1 << 18, BASE = 1 << 30, INDICES = BASE + 4 * WORDS };

static int32_t memory[2 * WORDS];
static size_t bytes_read;
static warpsim_error err;
static warpsim_arch *arch;
static warpsim_capture_writer *writer;
static size_t code;

static int find_allocation(void *context, uint64_t address, uint64_t *base, uint64_t *bytes)
{
    (void)context;
    *base = BASE;
    *bytes = sizeof memory;
    return address - BASE < sizeof memory;
}

static int read_memory(void *context, uint64_t address, void *out, size_t bytes)
{
    (void)context;
    memcpy(out, (char *)memory + (address - BASE), bytes);
    bytes_read += bytes;
    return 1;
}

static int find_map(void *context, const void *opaque, warpsim_tensor_map *map)
{
    (void)context;
    *map =
        (warpsim_tensor_map){.address = BASE, .dims = {64}, .box = {32}, .data_type = 7, .rank = 1};
    return *(const char *)opaque == 'M';
}

static const warpsim_memory_source source = {sizeof source, NULL, find_allocation,
                                             read_memory,   NULL, find_map};

static void begin_with(const char *path)
{
    char *cubin;
    size_t size;

    OK(warpsim_arch_open("h100", &arch, &err));
    OK(ws_read_file(path, 1 << 20, &cubin, &size, &err));
    OK(warpsim_capture_create("c", "a test", &err));
    OK(warpsim_capture_writer_open("c", arch, "", &writer, &err));
    OK(warpsim_capture_write_code(writer, cubin, size, NULL, 0, &code, &err));
    free(cubin);
    for (int i = 0; i < WORDS; i++)
        memory[WORDS + i] = i % 32 * 8;
}

static void begin(void)
{
    begin_with("tree/tests/capture/kernels.sm_90.cubin");
}

static void end(void)
{
    OK(warpsim_capture_writer_close(writer, &err));
    warpsim_arch_free(arch);
}

static size_t launch(const char *kernel, unsigned blocks, const void *params, size_t bytes)
{
    warpsim_saved_launch saved = {.struct_bytes = sizeof saved,
                                  .kernel = kernel,
                                  .code = code,
                                  .grid = {blocks, 1, 1},
                                  .block = {256, 1, 1},
                                  .carveout = -1,
                                  .params = params,
                                  .param_bytes = bytes};
    size_t number, index;

    OK(warpsim_capture_write_launch(writer, &saved, &source, &number, &err));
    OK(warpsim_capture_write_call(writer, number, 0, &index, &err));
    OK(warpsim_capture_write_time(writer, index, 10.0 * (double)index, 2.5, &err));
    return number;
}

static size_t gather(unsigned blocks)
{
    return launch("gather", blocks, (uint64_t[]){BASE, BASE, INDICES}, 24);
}

static size_t scale(void)
{
    return launch("scale", 4, (uint64_t[]){BASE, 1024}, 12);
}

static void write_example(void)
{
    begin();
    scale();
    gather(4);
    OK(warpsim_capture_write_copy(
        writer, &(warpsim_saved_copy){sizeof(warpsim_saved_copy), .bytes = 64, .before = 2}, &err));
    scale();
    end();
}

static void replace(const char *path, const char *old, const char *with)
{
    const char *text = read_text(path), *at = strstr(text, old);
    char *changed;

    ck_assert_msg(at, "no %s", old);
    ck_assert_int_ge(asprintf(&changed, "%.*s%s%s", (int)(at - text), text, with, at + strlen(old)),
                     0);
    write_text(path, changed);
    free(changed);
}

static size_t count_files(void)
{
    glob_t files;

    ck_assert_int_eq(glob("c/data/*", 0, NULL, &files), 0);

    size_t count = files.gl_pathc;
    globfree(&files);
    return count;
}

START_TEST(only_what_steers_is_read_and_each_thing_is_stored_once)
{
    begin();
    ck_assert_uint_eq(scale(), 0);
    ck_assert_uint_eq(bytes_read, 0);
    ck_assert_uint_eq(gather(4), 1);
    ck_assert_uint_eq(bytes_read, 4 * 256 * 4);
    ck_assert_uint_eq(gather(4), 1);
    ck_assert_uint_eq(count_files(), 2);
    memory[WORDS] = 8;
    ck_assert_uint_eq(gather(4), 2);
    ck_assert_uint_eq(count_files(), 3);
    end();
}
END_TEST

START_TEST(long_indices_are_saved_whole)
{
    begin();
    gather(WORDS / 256);
    end();
    assert_lacks(read_text(LOG), "samples");
    /* Each warp loads 4 sectors of indices, and then 32 of values. */
    ck_assert_double_eq_tol(
        number_at(json_of("c --arch h100 --json"), "launches/0/counters/global_load_sectors"),
        36.0 * WORDS / 32, 1);
}
END_TEST

START_TEST(values_past_the_budget_are_sampled)
{
    struct ws_gatherer gatherer = {.memory = source, .record.kernel = "gather"};
    struct ws_saved_run run = {.address = BASE, .bytes = 4 * WORDS + 100};

    for (int i = 0; i < 2 * WORDS; i++)
        memory[i] = 0x3f800000 + i / (WORDS / 16);
    ck_assert(!ws_looks_like_indices(memory, sizeof memory));
    OK(ws_gather_run(&gatherer, run, &err));

    struct ws_saved_run *saved = gatherer.record.runs.items;
    ws_sample_run(saved);
    ck_assert_uint_eq(saved->contents.size, 16 * 4096);
    for (int piece = 0; piece < 16; piece++)
        ck_assert_int_eq(((const int32_t *)saved->contents.at)[1024 * piece], 0x3f800000 + piece);
    ws_arena_free(&gatherer.arena);
}
END_TEST

static double divide_by(int32_t bits)
{
    begin_with("tree/tests/fixtures/launches.sm_90.cubin");
    for (int i = 0; i < 2 * WORDS; i++)
        memory[i] = bits;
    launch("divide", WORDS / 256, (uint64_t[]){BASE, INDICES}, 16);
    end();
    return number_at(json_of("c --arch h100 --json"), "launches/0/counters/warp_instructions");
}

START_TEST(only_divisors_that_take_the_slow_path_are_saved)
{
    double ordinary = divide_by(0x40490fdb);

    assert_lacks(read_text(LOG), "runs");
    ck_assert_double_gt(divide_by(0), 1.3 * ordinary);
    assert_contains(read_text(LOG), "\"samples\":16");
}
END_TEST

/* A warp runs under 35 instructions, unless it divides by zero. */
START_TEST(guessed_reals_differ_from_each_other)
{
    for (int i = 0; i < 2 * WORDS; i++)
        memory[i] = 0x40490fdb;
    begin_with("tree/tests/fixtures/programs.sm_90.cubin");
    launch("divide_difference", 8, (uint64_t[]){BASE, BASE + WORDS, BASE + 2 * WORDS}, 24);
    end();
    assert_lacks(read_text(LOG), "runs");
    ck_assert_double_lt(
        number_at(json_of("c --arch h100 --json"), "launches/0/counters/warp_instructions"),
        8 * 8 * 35);
}
END_TEST

START_TEST(each_launch_names_the_one_that_it_is_predicted_as)
{
    begin();
    for (int i = 0; i < 6; i++)
        ck_assert_uint_eq(i % 3 ? scale() : gather(4), i % 3 > 0);
    end();

    const cJSON *json = json_of("c --arch h100 --json"), *entry, *first;
    ck_assert_int_eq(cJSON_GetArraySize(cJSON_GetObjectItem(json, "predicted_as")), 6);
    cJSON_ArrayForEach (entry, cJSON_GetObjectItem(json, "launches")) {
        double count = 0;

        cJSON_ArrayForEach (first, cJSON_GetObjectItem(json, "predicted_as"))
            count += first->valuedouble == number_at(entry, "launch");
        ck_assert_double_eq(count, number_at(entry, "count"));
    }
}
END_TEST

START_TEST(a_sample_repeats_over_its_run_and_that_is_stated)
{
    write_example();
    replace(LOG, "\"bytes\":4096,", "\"bytes\":16384,\"samples\":2,");
    replace(LOG, "[4,1,1],\"block\":[256,1,1],\"carveout\":-1,\"params\":\"00000040000000000000004",
            "[16,1,1],\"block\":[256,1,1],\"carveout\":-1,\"params\":\"00000040000000000000004");
    ck_assert_int_eq(truncate(LOG, (off_t)strlen(read_text(LOG)) - 1), 0); /* and so the check */

    const cJSON *json = json_of("c --arch h100 --json");
    ck_assert_double_eq(number_at(json, "launches/1/counters/global_load_sectors"), 36 * 16 * 8);
    assert_contains(text_at(json, "launches/1/assumptions/0"), "only samples");
}
END_TEST

START_TEST(a_tensor_map_is_saved_by_its_arguments)
{
    char params[192] = {[64] = 'M'};

    begin();
    launch("scale", 1, params, sizeof params);
    end();
    assert_contains(read_text(LOG),
                    "\"maps\":[{\"place\":\"0x40\",\"in_params\":1,\"address\":\"0x40000000\"");
    assert_contains(read_text(LOG), "\"allocations\":[{\"address\":\"0x40000000\"");
    ck_assert_double_eq(number_at(json_of("c --arch h100 --json"), "launches/0/count"), 1);
}
END_TEST

START_TEST(a_log_opens_wherever_it_is_cut)
{
    write_example();

    size_t size = strlen(read_text(LOG)), launches = 3;
    for (size_t length = size + 1; length-- > 0;) {
        warpsim_capture *capture;

        ck_assert_int_eq(truncate(LOG, (off_t)length), 0);
        OK(warpsim_capture_open("c", &capture, &err));

        const warpsim_capture_info *info = warpsim_capture_describe(capture);
        ck_assert_int_eq(info->interrupted, length < size);
        ck_assert(info->launches == launches || info->launches == launches - 1);
        launches = info->launches;
        warpsim_capture_free(capture);
    }
    ck_assert_uint_eq(launches, 0);
}
END_TEST

static const struct {
    const char *path, *old, *with, *message;
} damages[] = {
    {"c/capture.json", "1,", "2,", "needs a newer warpsim"},
    {"c/capture.json", "warpsim capture", "other", "format: want"},
    {LOG, "\"cubin\":\"", "\"cubin\":\"../../", "a path that may lead outside the folder"},
    {LOG, "\"file\":\"", "\"file\":\"/", "a path that may lead outside the folder"},
    {LOG, "[256,1,1]", "[255,1,1]", "do not match the check"},
    {LOG, "[256,1,1]", "[256,1]", "line 3: block: want an array of 3 numbers"},
    {LOG, "[256,1,1]", "[-1,1,1]", "block: want a whole number"},
    {LOG, "\"code\":1", "\"code\":2", "code: no such record"},
    {LOG, "\"launch\":1", "\"launch\":7", "launch: no such record"},
    {LOG, "\"call\":1", "\"call\":7", "call: no such record"},
    {LOG, "\"params\":\"", "\"params\":\"f", "params: want pairs"},
    {LOG, "\"bytes\":4096,", "\"bytes\":4097,", "do not fit"},
    {LOG, "{\"type\":\"call\"}", "{\"type\":\"call\"", "line 4: damaged"},
};

START_TEST(a_damaged_capture_is_refused_with_the_cause)
{
    write_example();
    replace(damages[_i].path, damages[_i].old, damages[_i].with);

    struct outcome outcome = run_warpsim("c --arch h100");
    assert_status(outcome, 1);
    assert_contains(outcome.err, damages[_i].message);
}
END_TEST

static void assert_refused(const char *message)
{
    struct outcome outcome = run_warpsim("c --arch h100");

    assert_status(outcome, 1);
    assert_contains(outcome.err, message);
}

START_TEST(each_file_of_data_must_be_there_whole_and_no_link)
{
    glob_t files;

    write_example();
    ck_assert_int_eq(glob("c/data/*", 0, NULL, &files), 0);

    const char *path = files.gl_pathv[_i];
    ck_assert_int_eq(rename(path, "moved"), 0);
    assert_refused("No such file");
    ck_assert_int_eq(symlink("../../moved", path), 0);
    assert_refused("is a link");
    ck_assert_int_eq(unlink(path) || link(files.gl_pathv[1 - _i], path), 0);
    assert_refused("do not match its name");
    ck_assert_int_eq(rename("moved", path) || truncate(path, 20), 0);
    assert_refused("damaged");
    globfree(&files);
}
END_TEST

START_TEST(only_a_capture_is_replaced)
{
    write_example();
    write_text("c/notes.txt", "mine");
    OK(warpsim_capture_create("c", "again", &err));
    ck_assert_int_ne(access(LOG, F_OK), 0);
    ck_assert_str_eq(read_text("c/notes.txt"), "mine");
    unlink("c/capture.json");
    ck_assert_int_eq(warpsim_capture_create("c", "", &err), WARPSIM_EINPUT);
    assert_contains(err.text, "is not a capture");
}
END_TEST

/* The end record is cut off, so that changes which still parse get as far as the prediction. */
START_TEST(mutated_logs_are_refused_or_predicted)
{
    static const char symbols[] = "0123456789999aff-.,:\"[]{}\n";
    size_t opened = 0, refused = 0;

    write_example();
    OK(warpsim_arch_open("h100", &arch, &err));

    char *whole = strdup(read_text(LOG));
    *strstr(whole, "{\"type\":\"end\"") = '\0';
    for (uint64_t round = 0; round < 600; round++) {
        char *text = strdup(whole);
        warpsim_capture *capture;
        warpsim_sequence *sequence = NULL;

        for (uint64_t key = 8 * round; key <= 8 * round + round % 3; key++)
            text[ws_hash(key) % strlen(whole)] = symbols[ws_hash(~key) % (sizeof symbols - 1)];
        write_text(LOG, text);
        free(text);

        warpsim_status status = warpsim_capture_open("c", &capture, &err);
        if (status == WARPSIM_OK)
            status = warpsim_capture_predict(capture, arch, NULL, &sequence, &err);
        ck_assert(status == WARPSIM_OK ? isfinite(warpsim_sequence_totals(sequence)->time_us)
                                       : status == WARPSIM_EINPUT);
        *(status == WARPSIM_OK ? &opened : &refused) += 1;
        warpsim_sequence_free(sequence);
        warpsim_capture_free(capture);
    }
    ck_assert(opened > 50 && refused > 50);
    free(whole);
    warpsim_arch_free(arch);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, only_what_steers_is_read_and_each_thing_is_stored_once);
    tcase_add_test(tests, long_indices_are_saved_whole);
    tcase_add_test(tests, values_past_the_budget_are_sampled);
    tcase_add_test(tests, only_divisors_that_take_the_slow_path_are_saved);
    tcase_add_test(tests, guessed_reals_differ_from_each_other);
    tcase_add_test(tests, each_launch_names_the_one_that_it_is_predicted_as);
    tcase_add_test(tests, a_sample_repeats_over_its_run_and_that_is_stated);
    tcase_add_test(tests, a_tensor_map_is_saved_by_its_arguments);
    tcase_add_test(tests, a_log_opens_wherever_it_is_cut);
    ADD_ROWS(tests, a_damaged_capture_is_refused_with_the_cause, damages);
    tcase_add_loop_test(tests, each_file_of_data_must_be_there_whole_and_no_link, 0, 2);
    tcase_add_test(tests, only_a_capture_is_replaced);
    tcase_add_test(tests, mutated_logs_are_refused_or_predicted);
}
