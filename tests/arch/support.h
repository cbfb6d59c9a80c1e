/* What the tests of profiles and occupancy share. */
#ifndef WS_TESTS_ARCH_SUPPORT_H
#define WS_TESTS_ARCH_SUPPORT_H

#include "arch/occupancy.h"
#include "base/file.h"
#include "base/hash.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

#define ASSERT_CONTAINS(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "want \"%s\" in \"%s\"", part, text)

static inline warpsim_arch *open_arch(const char *name)
{
    warpsim_arch *arch;
    warpsim_error err;

    ck_assert_msg(warpsim_arch_open(name, &arch, &err) == WARPSIM_OK, "%s", err.text);
    return arch;
}

static inline warpsim_arch *parse_arch(const char *json)
{
    warpsim_arch *arch;
    warpsim_error err;

    ck_assert_msg(warpsim_arch_parse(json, strlen(json), &arch, &err) == WARPSIM_OK, "%s",
                  err.text);
    return arch;
}

static inline char *save_arch(const warpsim_arch *arch)
{
    char *json;

    ck_assert_int_eq(warpsim_arch_to_json(arch, &json, NULL), WARPSIM_OK);
    return json;
}

static inline char *read_source(const char *relative)
{
    warpsim_error err;
    char *text;
    size_t size;

    ck_assert_msg(ws_read_file(source_path(relative), 1 << 20, &text, &size, &err) == WARPSIM_OK,
                  "%s", err.text);
    return text;
}

static inline struct ws_demand one_block(uint64_t threads, uint32_t registers)
{
    return (struct ws_demand){.grid = {1, 1, 1},
                              .block = {threads, 1, 1},
                              .registers = registers,
                              .carveout_percent = -1};
}

static inline uint32_t random_below(uint64_t *seed, uint64_t limit)
{
    return (uint32_t)(ws_hash(++*seed) % limit);
}

#endif
