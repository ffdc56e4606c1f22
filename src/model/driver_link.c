#include "cudacheck/model/driver_link.h"

#include "cudacheck/scan/driver_file.h"

#include <ctype.h>

static bool is_cuda_driver_function(const char *symbol)
{
    return str_starts(symbol, "cu") && isupper((unsigned char)symbol[2]);
}

static bool is_nvml_function(const char *symbol)
{
    return str_starts(symbol, "nvml");
}

/* The other machine's driver will be in a default folder. So a stub or a forward-compatibility copy
 * still wins if it is found before those, and a broken file stays in the way. */
static bool gives_way_to_declared(void *facts, const SearchContext *search, const SearchStep *found)
{
    const LibraryCopy *copy = copy_at(facts, found->path);
    if (!copy || found->file->state != ELF_USABLE)
        return false;
    const DriverKind kind = driver_file_kind(copy);
    return (kind != DRIVER_STUB && kind != DRIVER_COMPAT) || found->via == VIA_DEFAULT ||
           (found->via == VIA_CACHE && linker_is_below_default_folder(search->linker, found->path));
}

LinkStandInList driver_link_stand_ins(Facts *facts, const Scenario *scenario)
{
    static const LinkStandIn libraries[] = {
        {LIBCUDA, is_cuda_driver_function},
        {"libcuda.so", is_cuda_driver_function},
        {"libnvidia-ml.so.1", is_nvml_function},
    };
    LinkStandInList stand_ins = {0};
    ARRAY_EACH (library, libraries)
        LIST_PUSH(facts->arena, &stand_ins,
                  (LinkStandIn){library->name, library->defines,
                                scenario_declares_machine(scenario) ? gives_way_to_declared : NULL,
                                facts});
    return stand_ins;
}
