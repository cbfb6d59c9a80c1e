#include "code/module.h"

#include "arch/arch.h"

#include <stdlib.h>

warpsim_status warpsim_compiler_new(warpsim_compiler **out, warpsim_error *err)
{
    *out = calloc(1, sizeof **out);
    return *out ? WARPSIM_OK : ws_no_memory(err);
}

warpsim_status warpsim_compiler_add_flag(warpsim_compiler *compiler, const char *flag,
                                         warpsim_error *err)
{
    if (!flag || !flag[0])
        return ws_fail(err, WARPSIM_EUSAGE, "a compiler flag is empty");

    const char **flags =
        ws_grow(&compiler->arena, compiler->flags, compiler->flag_count, sizeof *flags);
    const char *copy = ws_copy_text(&compiler->arena, ws_text_of(flag));
    if (!flags || !copy)
        return ws_no_memory(err);
    compiler->flags = flags;
    flags[compiler->flag_count++] = copy;
    return WARPSIM_OK;
}

void warpsim_compiler_free(warpsim_compiler *compiler)
{
    if (compiler)
        ws_arena_free(&compiler->arena);
    free(compiler);
}

warpsim_status warpsim_module_open(const char *path, const warpsim_arch *arch,
                                   const warpsim_compiler *compiler, warpsim_module **out,
                                   warpsim_error *err)
{
    *out = NULL;
    if (!path)
        return ws_fail(err, WARPSIM_EUSAGE, "no file was named");
    return ws_module_open(path, arch ? arch->sm : 0, compiler, out, err);
}

warpsim_status warpsim_module_parse(const void *bytes, size_t size, const char *name,
                                    const warpsim_arch *arch, const warpsim_compiler *compiler,
                                    warpsim_module **out, warpsim_error *err)
{
    return ws_module_parse((struct ws_bytes){bytes, bytes ? size : 0}, name ? name : "(memory)",
                           arch ? arch->sm : 0, compiler, out, err);
}

void warpsim_module_free(warpsim_module *module)
{
    ws_module_free(module);
}

const warpsim_kernel_info *warpsim_module_kernel(const warpsim_module *module, size_t index)
{
    return index < module->entry_count ? &module->entries[index].info : NULL;
}
