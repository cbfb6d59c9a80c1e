/* The slice, and values on their way through memory. */
#include "kernels.h"
#include "rows.h"
#include "suite.h"

#define OUT "i32[8192]"
#define END STORE_AT_R0 "EXIT;"
#define SECOND "LDC.64 R2, c[0x0][0x218];"
#define LAST_LANE "S2R R9, SR_TID.X; ISETP.NE.AND P6, PT, R9, 0x1f, PT; @P6 EXIT;"

/* clang-format off */
static const struct row rows[] = {
    {"given contents steer", SECOND "LDG.E R0, [R2.64+0xc];" END, 1, {OUT, "i32[8]:iota(5)"}, 0, 15, NULL},
    {"a byte keeps its sign", SECOND "LDG.E.S8 R0, [R2.64+0x1]; IADD3 R0, R0, 0x64, RZ;" END,
     1, {OUT, "i8[8]:iota(-3)"}, 0, 97, NULL},
    {"contents that were not given are named", SECOND "LDG.E R0, [R2.64];"
     "ISETP.LT.AND P0, PT, R0, RZ, PT; @P0 EXIT; EXIT;", 1, {OUT, "i32[8]"}, 5, 0,
     "The branch `@P0 EXIT` at 0x0030 depends on the contents of argument 2 (i32[8])"},
    {"but not where they are only data", SECOND "LDG.E R4, [R2.64]; STG.E [R2.64], R4; EXIT;",
     1, {OUT, "i32[8]"}, 4, 0, NULL},
    {"a register's earlier life does not steer", SECOND "LDG.E R0, [R2.64]; S2R R1, SR_TID.X;"
     "ISETP.EQ.AND P0, PT, R1, RZ, PT; @P0 MOV R0, 0x3; @!P0 MOV R0, 0x4;" END,
     1, {OUT, "i32[8]"}, 0, 3, NULL},
    {"a global store is loaded again", SECOND "MOV R4, 0xb; STG.E [R2.64], R4; LDG.E R0, [R2.64];"
     END, 1, {OUT, "i32[8]"}, 0, 11, NULL},
    {"a store to another buffer stays out of the slice", SECOND "LDC.64 R4, c[0x0][0x210];"
     "LDG.E R6, [R4.64]; STG.E [R4.64+0x4], R6; LDG.E R0, [R2.64+0x4];" END,
     1, {OUT, "i32[8]:iota(2)"}, 0, 2, NULL},
    {"shared memory passes values between lanes", "S2R R1, SR_TID.X; IMAD.SHL.U32 R4, R1, 0x4, RZ;"
     "STS [R4], R1; LDS R0, [0x34];" END, 32, {OUT}, 0, 13, NULL},
    {"local memory is each lane's own", "LDC R1, c[0x0][0x28]; S2R R4, SR_TID.X; STL [R1+-0x8], R4;"
     "LDL R0, [R1+-0x8]; SHFL.IDX PT, R0, R0, 0x5, 0x1f;" END, 32, {OUT}, 0, 5, NULL},
    {"only the spill that is read joins the slice", SECOND "LDC R1, c[0x0][0x28]; LDG.E R5, [R2.64];"
     "MOV R4, 0x6; STL [R1+-0x8], R4; STL [R1+-0x4], R5; LDL R0, [R1+-0x8];" END,
     1, {OUT, "i32[8]"}, 0, 6, NULL},
    {"a generic address reaches shared memory", "MOV R2, 0x10; S2R R3, SR_SWINHI; MOV R4, 0x7;"
     "ST.E [R2.64], R4; LDS R0, [0x10];" END, 1, {OUT}, 0, 7, NULL},
    {"atomics take lanes in turn", SECOND "MOV R4, 0x2; ATOMG.E.ADD.STRONG.GPU PT, R0, [R2.64], R4;"
     LAST_LANE END, 32, {OUT, "i32[8]:zero"}, 0, 62, NULL},
    {"POPC.INC counts lanes", "STS [RZ], RZ; ATOMS.POPC.INC.32 RZ, [URZ]; LDS R0, [RZ];" END,
     20, {OUT}, 0, 20, NULL},
    {"one lane a round wins a compare-and-swap", "STS [RZ], RZ; BSSY B0, `(end); top: LDS R2, [RZ];"
     "IADD3 R3, R2, 0x1, RZ; ATOMS.CAST.SPIN R3, [RZ], R2, R3; ISETP.EQ.U32.AND P0, PT, R3, 0x1, PT;"
     "@!P0 BRA `(top); BSYNC B0; end: LDS R0, [RZ];" END, 32, {OUT}, 2 + 32 * 6 + 5, 32, NULL},
    {"an asynchronous copy brings values", SECOND "LDGSTS.E.128 [0x20], [R2.64]; LDS R0, [0x2c];" END,
     1, {OUT, "i32[8]:iota(4)"}, 0, 12, NULL},
    {"or zeros", SECOND "MOV R4, 0x7; STS [0x2c], R4; LDGSTS.E.128 [0x20], [R2.64], !PT;"
     "LDS R0, [0x2c]; IADD3 R0, R0, 0x1, RZ;" END, 1, {OUT, "i32[8]:iota(4)"}, 0, 1, NULL},
    {"LDSM gives lane 31 the last word of row 7", "S2R R1, SR_TID.X; IMAD.SHL.U32 R4, R1, 0x20, RZ;"
     "STS [R4+0xc], R1; LDSM.16.M88 R0, [R4];" LAST_LANE END, 32, {OUT}, 0, 7, NULL},
    {"an indexed constant is a parameter's word", "MOV R1, 0x4; LDC R0, c[0x0][R1+0x218];" END,
     1, {OUT, "{i32:3,i32:21}"}, 0, 21, NULL},
    {"a matrix product is guessed", "HMMA.16816.F32 R4, R8, R12, RZ; FSETP.GT.AND P0, PT, R4, RZ, PT;"
     "@P0 EXIT; NOP; EXIT;", 32, {NULL}, 3, 0, "on the result of `HMMA.16816.F32 R4, R8, R12, RZ`"},
    {"an access past the end is answered", "MOV R0, 0x400;" END, 1, {OUT}, 0, 1024,
     "goes outside the buffer of argument 1"},
    {"also where its shape is known already", "MOV R0, RZ;" STORE_AT_R0 "MOV R0, 0x400;" END,
     1, {OUT}, 0, 1024, "at 0x0070 goes outside"},
};

/* Loads from shared memory at R4 = 4 tid x stride, and the wavefronts of all of them. */
static const struct {
    const char *why, *sass;
    uint64_t wavefronts;
} conflicts[] = {
    {"offsets change nothing", "S2R R1, SR_TID.X; IMAD R4, R1, 0x8, RZ; LDS R5, [R4];"
     "LDS R5, [R4+0x4]; LDS R5, [R4+0x100]; EXIT;", 2 + 2 + 2},
    {"a new value of the register does", "S2R R1, SR_TID.X; IMAD R4, R1, 0x8, RZ; LDS R5, [R4];"
     "IMAD R4, R1, 0x80, RZ; LDS R5, [R4]; EXIT;", 2 + 32},
    {"and so do other lanes", "S2R R1, SR_TID.X; IMAD R4, R1, 0x80, RZ; LDS R5, [R4];"
     "ISETP.GE.AND P0, PT, R1, 0x3, PT; @!P0 LDS R5, [R4]; @P0 EXIT; LDS R5, [R4]; EXIT;", 32 + 3 + 3},
};
/* clang-format on */

START_TEST(values_reach_the_address_that_needs_them)
{
    check_row(&rows[_i], &(struct walk){0});
}
END_TEST

START_TEST(remembered_conflicts_stay_right)
{
    struct walk walk = {0};

    check_row(&(struct row){.why = conflicts[_i].why, .sass = conflicts[_i].sass, .threads = 32},
              &walk);
    ck_assert_uint_eq(walk.tallies[SHARED_WAVEFRONTS], conflicts[_i].wavefronts);
}
END_TEST

START_TEST(only_what_steers_is_stepped)
{
    static const bool plain[] = {false, false, true, false, true, false, false, false};
    struct ws_kernel kernel;
    struct ws_program *program;

    load_sass(&kernel, 90,
              SECOND "LDG.E R4, [R2.64]; FMUL R5, R4, R4; IMAD.WIDE R6, R4, 0x4, R2;"
                     "FADD R4, R5, R5; STG.E [R6.64], R4; STG.E [R2.64], R4; EXIT;");
    ck_assert_int_eq(ws_program_new(&kernel, &program, NULL), WARPSIM_OK);
    ck_assert_mem_eq(ws_program_plain(program), plain, sizeof plain);
    ck_assert(ws_program_gathers(program, 5));
    ck_assert(!ws_program_gathers(program, 6));
    ws_program_free(program);
    ws_kernel_release(&kernel);
}
END_TEST

/* Block 3 of 10 draws twice from a counter at zero: tickets 3 and 13. */
START_TEST(a_sampled_block_gets_its_share_of_a_counter)
{
    struct ws_kernel kernel;
    struct walk walk = {0};

    load_sass(&kernel, 90,
              SECOND "MOV R4, 0x1; ATOMG.E.ADD.STRONG.GPU PT, R5, [R2.64], R4;"
                     "ATOMG.E.ADD.STRONG.GPU PT, R0, [R2.64], R4; IMAD R0, R5, 0x64, R0;" END);
    ck_assert_int_eq(walk_open(&walk, &kernel, (uint64_t[]){10, 1, 1}, (uint64_t[]){1, 1, 1}, 0,
                               (const char *[]){OUT, "i32[1]:zero", NULL}),
                     WARPSIM_OK);
    ck_assert_int_eq(walk_block(&walk, 3), WARPSIM_OK);
    ck_assert_uint_eq(walk.last_store, 313);
    walk_release(&walk);
    ws_kernel_release(&kernel);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, values_reach_the_address_that_needs_them, rows);
    ADD_ROWS(tests, remembered_conflicts_stay_right, conflicts);
    tcase_add_test(tests, only_what_steers_is_stepped);
    tcase_add_test(tests, a_sampled_block_gets_its_share_of_a_counter);
}
