#include "cli/signature.h"

#include "base/error.h"
#include "cli/names.h"

#include <ctype.h>
#include <string.h>

enum { POINTER_BYTES = 8 };

static const struct {
    const char *declared, *type;
} scalars[] = {
    {"bool", "u8"},        {"char", "i8"},
    {"signed char", "i8"}, {"unsigned char", "u8"},
    {"short", "i16"},      {"unsigned short", "u16"},
    {"int", "i32"},        {"unsigned int", "u32"},
    {"long", "i64"},       {"unsigned long", "u64"},
    {"long long", "i64"},  {"unsigned long long", "u64"},
    {"__half", "f16"},     {"__nv_bfloat16", "bf16"},
    {"float", "f32"},      {"double", "f64"},
};

/* The declared type of each parameter, or of none. */
static struct ws_words declared_types(struct ws_arena *arena, const warpsim_kernel_info *kernel)
{
    const char *list = ws_demangle(arena, kernel->name).parameters, *start = list + 1;
    struct ws_words types = {0};
    int depth = 0;

    for (const char *at = list; *at; at++) {
        depth += !!strchr("(<{", *at) - !!strchr(")>}", *at);
        if ((depth == 1 && *at == ',') || !at[1]) {
            ws_words_add(arena, &types, ws_trimmed(arena, start, (size_t)(at - start)));
            start = at + 1;
        }
    }
    return types.count == kernel->param_count ? types : (struct ws_words){0};
}

static const char *scalar_type(const char *declared, size_t length)
{
    for (size_t i = 0; i < WS_COUNT(scalars); i++)
        if (strlen(scalars[i].declared) == length &&
            strncmp(scalars[i].declared, declared, length) == 0)
            return scalars[i].type;
    return NULL;
}

static const char *pattern_for(struct ws_arena *arena, const char *declared, uint32_t bytes)
{
    const char *type = scalar_type(declared, strlen(declared)), *star = strrchr(declared, '*');

    if (type)
        return ws_format(arena, "%s:VALUE", type);
    if (!star || strchr(star, '>') || bytes != POINTER_BYTES)
        return bytes == 1 ? "'{}'" : ws_format(arena, "'{%u BYTES OF MEMBERS}'", bytes);

    const char *qualifier = strstr(declared, " const*");
    type = scalar_type(declared, (size_t)((qualifier ? qualifier : star) - declared));
    return type ? ws_format(arena, "'%s[COUNT]'", type) : "'u8[BYTES]'";
}

const char *ws_argument_pattern(struct ws_arena *arena, const warpsim_kernel_info *kernel)
{
    struct ws_words types = declared_types(arena, kernel);

    for (size_t i = 0; i < types.count; i++)
        types.items[i] = ws_format(arena, "--arg %s",
                                   pattern_for(arena, types.items[i], kernel->params[i].bytes));
    return types.count ? ws_words_join(arena, &types, " ", " ") : NULL;
}

static bool is_real(const char *type)
{
    return !strchr("iu", tolower((unsigned char)*type));
}

void ws_note_mistyped(struct ws_arena *arena, const warpsim_kernel_info *kernel,
                      const struct ws_words *args, struct ws_words *notes)
{
    struct ws_words types = declared_types(arena, kernel);

    for (size_t i = 0; i < WS_MIN(types.count, args->count); i++) {
        const char *wanted = scalar_type(types.items[i], strlen(types.items[i]));
        const char *given = args->items[i] + strspn(args->items[i], " ");

        if (wanted && isalpha((unsigned char)*given) && given[strcspn(given, ":[")] == ':' &&
            is_real(given) != is_real(wanted))
            ws_words_add(arena, notes,
                         ws_format(arena,
                                   "Argument %zu is %s, but the parameter is of type %s (%s). The "
                                   "kernel gets its bits, unconverted.",
                                   i + 1, given, types.items[i], wanted));
    }
}
