/* Prints what the fatbin reader finds in a file, one entry a line: "sm_80" or "compute_90 8.4". */
#include "cudacheck/linker/elf_file.h"
#include "cudacheck/nvidia/fatbin.h"

#include <stdio.h>

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    Arena *arena = arena_create();
    const ElfFile *file = elf_file_read(arena, arguments[1], file_info(arguments[1]));
    const FatbinList fatbins = fatbin_read(arena, elf_file_section(file, ".nv_fatbin"), SIZE_MAX);
    LIST_EACH (targets, &fatbins)
        LIST_EACH (target, targets)
            printf("%s%s%s\n", gpu_target_name(arena, target), target->is_ptx ? " " : "",
                   target->is_ptx ? version_text(arena, target->ptx_version) : "");
    arena_destroy(arena);
    return 0;
}
