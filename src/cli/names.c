#include "cli/names.h"

#include "base/suggest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CANDIDATES = 12, LONGEST_CANDIDATE = 150, LONGEST_QUALIFIED_NAME = 80 };

#define TEMPLATE_HINT "a template is compiled only where it is instantiated"

/* From the C++ runtime: Itanium C++ ABI, section 3.4. */
char *cxa_demangle(const char *mangled, char *buffer, size_t *length,
                   int *status) __asm__("__cxa_demangle");

static const char *without_void(const char *text)
{
    return strncmp(text, "void ", 5) == 0 ? text + 5 : text;
}

/* Where the brackets that end the text open; its length if it does not end in `close`. */
static size_t last_brackets(const char *text, char open, char close)
{
    size_t length = strlen(text);
    int depth = 0;

    for (size_t i = length; i-- > 0 && text[length - 1] == close;) {
        depth += (text[i] == close) - (text[i] == open);
        if (depth == 0)
            return i;
    }
    return length;
}

static bool is_mangled(const char *name)
{
    return strncmp(name, "_Z", 2) == 0;
}

struct ws_kernel_name ws_demangle(struct ws_arena *arena, const char *mangled)
{
    char *whole = is_mangled(mangled) ? cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    struct ws_kernel_name kernel = {mangled, mangled, ""};

    if (whole) {
        const char *text = without_void(whole);
        size_t length = last_brackets(text, '(', ')');

        kernel.name = ws_trimmed(arena, text, length);
        kernel.parameters = ws_format(arena, "%s", text + length);
    }
    free(whole);
    return kernel;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

/* What stands for one word in canonical form. */
static char *put_word(char *out, const char *word, size_t length)
{
    static const char *const synonyms[][2] = {
        {"const", ""},
        {"__restrict__", ""},
        {"true", "1"},
        {"false", "0"},
        {"half", "__half"},
        {"size_t", "unsignedlong"},
        {"int64_t", "long"},
        {"uint64_t", "unsignedlong"},
        {"int32_t", "int"},
        {"uint32_t", "unsigned"},
        {"uint8_t", "unsignedchar"},
        {"nv_bfloat16", "__nv_bfloat16"},
    };

    for (size_t i = 0; i < WS_COUNT(synonyms); i++)
        if (is_word(word, length, synonyms[i][0]))
            return stpcpy(out, synonyms[i][1]);
    while (isdigit((unsigned char)*word) && strchr("uUlL", word[length - 1]))
        length--;
    return mempcpy(out, word, length);
}

/* Without what people leave out or spell freely: spaces, const, casts and suffixes of numbers. */
static char *canonical(struct ws_arena *arena, const char *text)
{
    char *result = WS_MAKE(arena, char, 2 * strlen(text) + 1), *out = result;

    while (*text) {
        size_t length = 0, cast = *text == '(' ? strcspn(text, ")") : 0;

        while (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        if (cast && text[cast] && (isdigit((unsigned char)text[cast + 1]) || text[cast + 1] == '-'))
            length = cast + 1;
        else if (length)
            out = put_word(out, text, length);
        else if (!isspace((unsigned char)*text))
            *out++ = *text;
        if (is_word(text, length, "unsigned") && strncmp(text + length, " int", 4) == 0)
            length += 4;
        text += WS_MAX(length, 1);
    }
    *out = '\0';
    return result;
}

/* Whether `typed` is the name, or the name without all or the last of its template arguments. */
static bool starts_name(const char *name, const char *typed)
{
    size_t length = strlen(typed);

    if (length && typed[length - 1] == '>' && strncmp(name, typed, length - 1) == 0)
        return name[length - 1] == ',' || strcmp(name + length - 1, ">") == 0;
    return strncmp(name, typed, length) == 0 && last_brackets(name, '<', '>') == length;
}

/* "ops::Add<int>::Result" becomes "Add<int>::Result". */
static void drop_namespaces(char *text)
{
    char *out = text, *word = text;

    for (const char *in = text; *in; in++) {
        if (in[0] == ':' && in[1] == ':' && out > word) {
            out = word;
            in++;
            continue;
        }
        *out++ = *in;
        if (!isalnum((unsigned char)*in) && *in != '_')
            word = out;
    }
    *out = '\0';
}

const char *ws_brief_name(struct ws_arena *arena, const char *name, const char *parameters)
{
    char *whole = ws_format(arena, "%s%s", name, parameters);

    if (strlen(name) > LONGEST_QUALIFIED_NAME)
        drop_namespaces(whole);
    return whole;
}

static bool same_parameters(struct ws_arena *arena, const char *wanted, const char *declared)
{
    char *parameters = canonical(arena, declared);

    if (strcmp(wanted, parameters) == 0)
        return true;
    drop_namespaces(parameters);
    return strcmp(wanted, parameters) == 0;
}

enum ws_match ws_match_kernel(struct ws_arena *arena, const struct ws_kernel_name *kernel,
                              const char *typed)
{
    char *wanted = canonical(arena, without_void(typed));
    char *name = canonical(arena, kernel->name);
    size_t length = last_brackets(wanted, '(', ')');

    if (strcmp(typed, kernel->mangled) == 0)
        return WS_MATCH_WHOLLY;
    if (wanted[length] && *kernel->parameters &&
        !same_parameters(arena, wanted + length, kernel->parameters))
        return WS_MATCH_NONE;
    wanted[length] = '\0';
    if (strcmp(name, wanted) == 0)
        return WS_MATCH_NAME;

    drop_namespaces(name + strcspn(name, "<"));
    drop_namespaces(wanted + strcspn(wanted, "<"));

    const char *arguments = name + last_brackets(name, '<', '>');
    for (const char *at = name; at && at < arguments;) {
        if (starts_name(at, wanted))
            return WS_MATCH_PARTLY;
        at = strstr(at, "::");
        at = at ? at + 2 : NULL;
    }
    return WS_MATCH_NONE;
}

static const char *listed(struct ws_arena *arena, const struct ws_words *mangled)
{
    struct ws_words lines = {0};

    for (size_t i = 0; i < WS_MIN(mangled->count, MOST_CANDIDATES); i++) {
        struct ws_kernel_name kernel = ws_demangle(arena, mangled->items[i]);
        const char *whole = ws_brief_name(arena, kernel.name, kernel.parameters);

        ws_words_add(arena, &lines,
                     ws_format(arena, "\n  %s", ws_shortened(arena, whole, LONGEST_CANDIDATE)));
    }
    if (mangled->count > MOST_CANDIDATES)
        ws_words_add(arena, &lines,
                     ws_format(arena, "\n  and %zu more, which 'warpsim kernels' lists",
                               mangled->count - MOST_CANDIDATES));
    return ws_words_join(arena, &lines, "", "");
}

static const char *plain_name(struct ws_arena *arena, const char *name)
{
    const char *plain =
        ws_trimmed(arena, name, strcspn(name + (*name == '('), "<(") + (*name == '('));
    const char *colon = strrchr(plain, ':');

    return colon ? colon + 1 : plain;
}

static warpsim_status not_found(struct ws_arena *arena, const struct ws_words *all,
                                const char *typed, warpsim_error *err)
{
    struct ws_suggestion near = {.typed = plain_name(arena, typed)};
    const char **plain = WS_MAKE(arena, const char *, all->count);
    struct ws_words alike = {0};

    for (size_t i = 0; i < all->count; i++) {
        plain[i] = plain_name(arena, ws_demangle(arena, all->items[i]).name);
        ws_suggest(&near, plain[i]);
    }
    for (size_t i = 0; near.best && i < all->count; i++)
        if (strcmp(plain[i], near.best) == 0)
            ws_words_add(arena, &alike, all->items[i]);
    if (near.best && strcmp(near.best, near.typed) != 0)
        return ws_fail(err, WARPSIM_EINPUT, "no kernel '%s'; did you mean %s?%s", typed, near.best,
                       alike.count > 1 ? listed(arena, &alike) : "");
    return ws_fail(err, WARPSIM_EINPUT, "no kernel '%s'; there %s:%s%s", typed,
                   (near.best ? alike.count : all->count) == 1 ? "is" : "are",
                   listed(arena, near.best ? &alike : all),
                   is_mangled(all->items[0]) ? "\nNote that " TEMPLATE_HINT : "");
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A library may hold one kernel several times. */
static struct ws_words distinct_names(struct ws_arena *arena, const warpsim_module *module)
{
    struct ws_words names = {0};
    size_t kept = 0;

    for (const warpsim_kernel_info *info; (info = warpsim_module_kernel(module, names.count));)
        ws_words_add(arena, &names, info->name);
    if (names.count)
        qsort((void *)names.items, names.count, sizeof *names.items, by_text);
    for (size_t i = 0; i < names.count; i++)
        if (!kept || strcmp(names.items[kept - 1], names.items[i]) != 0)
            names.items[kept++] = names.items[i];
    names.count = kept;
    return names;
}

static struct ws_words best_matches(struct ws_arena *arena, const struct ws_words *all,
                                    const char *typed)
{
    enum ws_match best = WS_MATCH_PARTLY;
    struct ws_words matches = {0};

    for (size_t i = 0; i < all->count; i++) {
        struct ws_arena scratch = {0};
        struct ws_kernel_name kernel = ws_demangle(&scratch, all->items[i]);
        enum ws_match match = ws_match_kernel(&scratch, &kernel, typed);

        ws_arena_free(&scratch);
        if (match > best)
            matches = (struct ws_words){0};
        best = WS_MAX(best, match);
        if (match == best)
            ws_words_add(arena, &matches, all->items[i]);
    }
    return matches;
}

warpsim_status ws_find_kernel(const warpsim_module *module, const char *typed, const char **mangled,
                              warpsim_error *err)
{
    struct ws_arena arena = {0};
    struct ws_words all = distinct_names(&arena, module);
    struct ws_words found = typed ? best_matches(&arena, &all, typed) : all;
    warpsim_status status = WARPSIM_OK;

    *mangled = ws_words_last(&found);
    if (all.count == 0)
        status = ws_fail(err, WARPSIM_EINPUT, "no kernels; " TEMPLATE_HINT);
    else if (!typed && found.count > 1)
        status = ws_fail(err, WARPSIM_EINPUT, "%zu kernels; pick one with --kernel:%s", all.count,
                         listed(&arena, &all));
    else if (typed && found.count > 1)
        status = ws_fail(err, WARPSIM_EINPUT, "'%s' is ambiguous; it could mean:%s", typed,
                         listed(&arena, &found));
    else if (typed && found.count == 0)
        status = not_found(&arena, &all, typed, err);
    ws_arena_free(&arena);
    return status;
}
