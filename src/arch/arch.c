#include "arch/arch.h"

#include "arch/fields.h"

#include <stdlib.h>

warpsim_arch *ws_arch_new(void)
{
    warpsim_arch *arch = calloc(1, sizeof *arch);

    if (arch)
        arch->origins = WS_NEW(&arch->arena, const char *, ws_field_count);
    if (arch && !arch->origins) {
        free(arch);
        return NULL;
    }
    return arch;
}

void ws_arch_free(warpsim_arch *arch)
{
    if (arch)
        ws_arena_free(&arch->arena);
    free(arch);
}

void ws_arch_note_assumptions(const warpsim_arch *arch, struct ws_notes *notes)
{
    if (arch->filled_from)
        ws_note(notes, "The profile %s lacks some figures, so those of %s stand in for them.",
                arch->name, arch->filled_from);
}
