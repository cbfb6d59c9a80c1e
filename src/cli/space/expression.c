#include "cli/space/expression.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 100 };

/* clang-format off */
enum operation {
    OR, AND, EQUAL, UNEQUAL, AT_MOST, AT_LEAST, LESS, MORE, SHIFT_LEFT, SHIFT_RIGHT,
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, POWER, CEIL_DIV, MINIMUM, MAXIMUM
};
enum precedence { ANY, OF_OR, OF_AND, OF_COMPARISON, OF_SHIFT, OF_SUM, OF_PRODUCT, OF_POWER };

struct spelling {
    const char *text;
    enum operation operation;
    enum precedence precedence;
};

/* Longer spellings come before those that they start with. */
static const struct spelling operators[] = {
    {"||", OR, OF_OR},                {"or", OR, OF_OR},
    {"&&", AND, OF_AND},              {"and", AND, OF_AND},
    {"<<", SHIFT_LEFT, OF_SHIFT},     {">>", SHIFT_RIGHT, OF_SHIFT},
    {"==", EQUAL, OF_COMPARISON},     {"!=", UNEQUAL, OF_COMPARISON},
    {"<=", AT_MOST, OF_COMPARISON},   {">=", AT_LEAST, OF_COMPARISON},
    {"<", LESS, OF_COMPARISON},       {">", MORE, OF_COMPARISON},
    {"+", ADD, OF_SUM},               {"-", SUBTRACT, OF_SUM},
    {"**", POWER, OF_POWER},          {"^", POWER, OF_POWER},
    {"*", MULTIPLY, OF_PRODUCT},      {"%", REMAINDER, OF_PRODUCT},
    {"//", DIVIDE, OF_PRODUCT},       {"/", DIVIDE, OF_PRODUCT},
};
static const struct spelling functions[] = {
    {"ceil_div", CEIL_DIV, ANY}, {"cdiv", CEIL_DIV, ANY}, {"min", MINIMUM, ANY}, {"max", MAXIMUM, ANY},
};
/* clang-format on */

struct reader {
    const char *at;
    const struct ws_scope *scope;
    int depth;
    bool skipping; /* on the side of && or || that does not count */
    warpsim_error *err;
};

size_t ws_name_length(const char *text)
{
    size_t length = 0;

    if (isdigit((unsigned char)*text) || *text == '.')
        return 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
        length++;
    return length;
}

/* An empty token is the end of the text. */
static bool accept(struct reader *reader, const char *token)
{
    while (*reader->at == ' ' || *reader->at == '\t')
        reader->at++;
    if (*reader->at != *token)
        return false;

    size_t length = strlen(token);
    if (strncmp(reader->at, token, length) != 0 ||
        (isalpha((unsigned char)*token) && ws_name_length(reader->at) != length))
        return false;
    reader->at += length;
    return true;
}

static warpsim_status unexpected(const struct reader *reader, const char *wanted)
{
    if (!*reader->at)
        return ws_fail(reader->err, WARPSIM_EUSAGE, "want %s at the end", wanted);
    return ws_fail(reader->err, WARPSIM_EUSAGE, "want %s at '%.40s'", wanted, reader->at);
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *result)
{
    if (base >= -1 && base <= 1 && exponent > 2)
        exponent = 2 - exponent % 2;
    for (*result = 1; exponent > 0; exponent--)
        if (__builtin_mul_overflow(*result, base, result))
            return true;
    return exponent < 0;
}

static bool division_fails(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    if (b == 0 || (a == INT64_MIN && b == -1))
        return true;
    *result = operation == REMAINDER ? a % b : a / b;
    *result += operation == CEIL_DIV && a % b != 0 && (a < 0) == (b < 0);
    return false;
}

static bool fails(enum operation operation, int64_t a, int64_t b, int64_t *result)
{
    /* clang-format off */
    switch (operation) {
    case ADD:         return __builtin_add_overflow(a, b, result);
    case SUBTRACT:    return __builtin_sub_overflow(a, b, result);
    case MULTIPLY:    return __builtin_mul_overflow(a, b, result);
    case POWER:       return power_overflows(a, b, result);
    case SHIFT_LEFT:  return power_overflows(2, b, result) || fails(MULTIPLY, a, *result, result);
    case SHIFT_RIGHT: *result = a >> (b & 63); return b < 0 || b > 63;
    case OR:          *result = a || b; return false;
    case AND:         *result = a && b; return false;
    case EQUAL:       *result = a == b; return false;
    case UNEQUAL:     *result = a != b; return false;
    case AT_MOST:     *result = a <= b; return false;
    case AT_LEAST:    *result = a >= b; return false;
    case LESS:        *result = a < b; return false;
    case MORE:        *result = a > b; return false;
    case MINIMUM:     *result = WS_MIN(a, b); return false;
    case MAXIMUM:     *result = WS_MAX(a, b); return false;
    default:          return division_fails(operation, a, b, result);
    }
    /* clang-format on */
}

static warpsim_status apply(const struct reader *reader, enum operation operation, int64_t a,
                            int64_t b, int64_t *result)
{
    if (!fails(operation, a, b, result) || reader->skipping)
        return WARPSIM_OK;
    return ws_fail(reader->err, WARPSIM_EINPUT,
                   b == 0 ? "division by zero" : "the result is not a 64-bit whole number");
}

/* Passes over "K", "KB", "KiB" or "B", and returns what it multiplies by. */
static long double read_suffix(struct reader *reader)
{
    static const char *const suffixes[] = {"b",  "k",   "kb", "kib", "m",
                                           "mb", "mib", "g",  "gb",  "gib"};
    const char *at = reader->at + strspn(reader->at, " ");
    size_t length = ws_name_length(at);

    for (size_t i = 0; i < WS_COUNT(suffixes); i++) {
        if (length == strlen(suffixes[i]) && strncasecmp(at, suffixes[i], length) == 0) {
            reader->at = at + length;
            return ldexpl(1, 10 * (int)((i + 2) / 3));
        }
    }
    return 1;
}

static warpsim_status read_number(struct reader *reader, int64_t *value)
{
    const char *start = reader->at;
    char *end;
    long double number = strtold(start, &end);

    reader->at = end;
    number *= read_suffix(reader);
    if (number >= 0x1p63L || number != floorl(number))
        return ws_fail(reader->err, WARPSIM_EUSAGE, "%.*s is %s", (int)(reader->at - start), start,
                       number >= 0x1p63L ? "too large" : "not a whole number");
    *value = (int64_t)number;
    return WARPSIM_OK;
}

static warpsim_status read_expression(struct reader *reader, enum precedence above, int64_t *value);

static warpsim_status read_until(struct reader *reader, const char *closer, int64_t *value)
{
    WS_TRY(read_expression(reader, ANY, value));
    return accept(reader, closer) ? WARPSIM_OK : unexpected(reader, *closer == ',' ? "','" : "')'");
}

static warpsim_status read_name(struct reader *reader, int64_t *value)
{
    const char *name = reader->at;
    size_t length = ws_name_length(name);
    int64_t second;

    for (size_t i = 0; i < WS_COUNT(functions); i++) {
        if (accept(reader, functions[i].text) && accept(reader, "(")) {
            WS_TRY(read_until(reader, ",", value));
            WS_TRY(read_until(reader, ")", &second));
            return apply(reader, functions[i].operation, *value, second, value);
        }
        reader->at = name;
    }
    if (!length || !reader->scope)
        return unexpected(reader, "a number");
    reader->at += length;
    if (*reader->at == '(')
        return ws_fail(reader->err, WARPSIM_EUSAGE,
                       "no function %.*s; there are ceil_div, min and max", (int)length, name);

    warpsim_status status =
        reader->scope->lookup(reader->scope->context, name, length, value, reader->err);
    return status == WARPSIM_EINPUT && reader->skipping ? WARPSIM_OK : status;
}

static warpsim_status read_operand(struct reader *reader, int64_t *value)
{
    *value = 0;
    if (accept(reader, "("))
        return read_until(reader, ")", value);
    if (accept(reader, "-")) {
        WS_TRY(read_expression(reader, OF_PRODUCT, value));
        return apply(reader, SUBTRACT, 0, *value, value);
    }
    bool word = accept(reader, "not");
    if (word || accept(reader, "!")) {
        WS_TRY(read_expression(reader, word ? OF_AND : OF_PRODUCT, value));
        *value = !*value;
        return WARPSIM_OK;
    }
    return isdigit((unsigned char)*reader->at) ? read_number(reader, value)
                                               : read_name(reader, value);
}

static const struct spelling *accept_operator(struct reader *reader, enum precedence above)
{
    const char *start = reader->at;

    for (size_t i = 0; *start && i < WS_COUNT(operators); i++) {
        if (!accept(reader, operators[i].text))
            continue;
        if (operators[i].precedence > above)
            return &operators[i];
        break;
    }
    reader->at = start;
    return NULL;
}

/* Reads as far as the first operator that binds no tighter than `above`. */
static warpsim_status read_expression(struct reader *reader, enum precedence above, int64_t *value)
{
    bool skipping = reader->skipping, chained = false;
    int64_t right = 0;

    if (++reader->depth > DEEPEST_NESTING)
        return ws_fail(reader->err, WARPSIM_EUSAGE, "nested more than %d deep", DEEPEST_NESTING);
    WS_TRY(read_operand(reader, value));
    for (const struct spelling *next; (next = accept_operator(reader, above));) {
        bool compares = next->precedence == OF_COMPARISON;
        bool holds_so_far = !(chained && compares) || *value;
        int64_t left = chained && compares ? right : *value;

        reader->skipping |= (next->operation == OR && left) || (next->operation == AND && !left);
        WS_TRY(read_expression(reader, next->precedence - (next->operation == POWER), &right));
        reader->skipping = skipping;
        WS_TRY(apply(reader, next->operation, left, right, value));
        *value = holds_so_far ? *value : 0;
        chained = compares;
    }
    reader->depth--;
    return WARPSIM_OK;
}

warpsim_status ws_evaluate(const char *text, const struct ws_scope *scope, int64_t *value,
                           warpsim_error *err)
{
    struct reader reader = {.at = text, .scope = scope, .err = err};

    WS_TRY(read_expression(&reader, ANY, value));
    return accept(&reader, "") ? WARPSIM_OK : unexpected(&reader, "an operator");
}
