#include "code/data.h"

#include "code/input_limits.h"

enum { ADDRESS_BYTES = 8 };

/* The bank that .nv.constant3 or .nv.constant2.NAME fills for this code, or -1. Bank 0 holds
 * nothing before the launch. */
static int bank_of(const struct ws_section *section, uint32_t code)
{
    struct ws_text name = ws_text_of(section->name);
    uint64_t bank;

    if (!ws_take(&name, ".nv.constant") || !ws_take_digits(&name, 10, &bank) || bank == 0 ||
        bank >= WS_CONSTANT_BANKS || (ws_length(name) && section->info != code))
        return -1;
    return (int)bank;
}

static warpsim_status read_banks(const struct ws_elf *elf, uint32_t code, struct ws_kernel *kernel,
                                 warpsim_error *err)
{
    for (uint32_t i = 1; i < elf->section_count; i++) {
        const struct ws_section *section = &elf->sections[i];
        int bank = bank_of(section, code);

        if (bank < 0 || !section->bytes.data || kernel->banks[bank].data)
            continue;
        if (section->bytes.size > WS_MAX_BANK_BYTES)
            return ws_fail(err, WARPSIM_EINPUT, "section %.200s is larger than a constant bank",
                           section->name);
        kernel->banks[bank] = ws_copy_bytes(&kernel->arena, section->bytes);
        if (!kernel->banks[bank].data)
            return ws_no_memory(err);
    }
    return WARPSIM_OK;
}

/* All zeros is what a variable holds until the host fills it. */
static bool is_initialised(struct ws_bytes bytes)
{
    return bytes.data && bytes.size &&
           (bytes.data[0] || memcmp(bytes.data, bytes.data + 1, bytes.size - 1) != 0);
}

static warpsim_status read_variable(const struct ws_symbol *symbol, struct ws_bytes contents,
                                    struct ws_kernel *kernel, struct ws_variable *out,
                                    warpsim_error *err)
{
    if (symbol->value > contents.size || symbol->size > contents.size - symbol->value)
        return ws_fail(err, WARPSIM_EINPUT, "variable %.200s lies outside its section",
                       symbol->name);
    out->name = ws_copy_text(&kernel->arena, ws_text_of(symbol->name));
    out->initial =
        (struct ws_bytes){contents.data ? contents.data + symbol->value : NULL, symbol->size};
    if (!is_initialised(out->initial))
        out->initial.data = NULL;
    return out->name ? WARPSIM_OK : ws_no_memory(err);
}

struct variable_reader {
    const struct ws_elf *elf;
    uint32_t code;
    struct ws_kernel *kernel;
    struct ws_bytes initialised; /* the kernel's copy of .nv.global.init */
    struct ws_variable *variables;
};

static warpsim_status add_variable(struct variable_reader *reader, const struct ws_symbol *symbol,
                                   struct ws_bytes contents, struct ws_variable variable,
                                   warpsim_error *err)
{
    struct ws_kernel *kernel = reader->kernel;

    WS_TRY(read_variable(symbol, contents, kernel, &variable, err));
    reader->variables =
        ws_grow(&kernel->arena, reader->variables, kernel->variable_count, sizeof variable);
    if (!reader->variables)
        return ws_no_memory(err);
    reader->variables[kernel->variable_count++] = variable;
    kernel->variables = reader->variables;
    return WARPSIM_OK;
}

/* Code finds a __device__ variable through its address in a constant bank. */
static warpsim_status read_relocation(struct variable_reader *reader,
                                      const struct ws_relocation *relocation, warpsim_error *err)
{
    const struct ws_symbol *symbol = &reader->elf->symbols[relocation->symbol];
    const struct ws_section *home = &reader->elf->sections[symbol->section];
    int bank = bank_of(&reader->elf->sections[relocation->section], reader->code);

    if (relocation->section == reader->code && symbol->section != reader->code)
        ws_note(&reader->kernel->notes,
                "The code is not linked: the address of %.200s in it was taken as zero.",
                symbol->name);
    if (bank < 0 || !symbol->is_variable || !ws_starts(ws_text_of(home->name), ".nv.global"))
        return WARPSIM_OK;

    uint64_t room = reader->kernel->banks[bank].size;
    if (room < ADDRESS_BYTES || relocation->offset > room - ADDRESS_BYTES)
        return ws_fail(err, WARPSIM_EINPUT, "the address of %.200s lies outside its constant bank",
                       symbol->name);

    bool initialised = strcmp(home->name, ".nv.global.init") == 0;
    struct ws_bytes contents =
        initialised ? reader->initialised : (struct ws_bytes){NULL, home->bytes.size};
    struct ws_variable variable = {.bank = (uint32_t)bank, .offset = (uint32_t)relocation->offset};
    return add_variable(reader, symbol, contents, variable, err);
}

warpsim_status ws_read_data(const struct ws_elf *elf, uint32_t code, struct ws_kernel *kernel,
                            warpsim_error *err)
{
    struct variable_reader reader = {.elf = elf, .code = code, .kernel = kernel};
    const struct ws_section *initialised = ws_elf_section(elf, ".nv.global.init");

    WS_TRY(read_banks(elf, code, kernel, err));
    if (initialised)
        reader.initialised = initialised->bytes;
    /* A kernel that keeps its cubin needs no second copy of what may be megabytes. */
    if (reader.initialised.data && !kernel->cubin.data) {
        reader.initialised = ws_copy_bytes(&kernel->arena, reader.initialised);
        if (!reader.initialised.data)
            return ws_no_memory(err);
    }

    for (uint32_t i = 0; i < elf->symbol_count; i++) {
        const struct ws_symbol *symbol = &elf->symbols[i];
        int bank = symbol->is_variable ? bank_of(&elf->sections[symbol->section], code) : -1;

        if (bank < 0 || !symbol->size)
            continue;

        struct ws_variable variable = {
            .constant = true, .bank = (uint32_t)bank, .offset = (uint32_t)symbol->value};
        WS_TRY(add_variable(&reader, symbol, kernel->banks[bank], variable, err));
    }
    for (uint32_t i = 0; i < elf->relocation_count; i++)
        WS_TRY(read_relocation(&reader, &elf->relocations[i], err));
    return WARPSIM_OK;
}
