#include "cudacheck/scan/machine.h"

#include <string.h>

static bool exists(const char *path)
{
    return file_info(path).kind != FILE_ABSENT;
}

/* The first word of the first line that is all digits and dots; the rest varies with the build. */
static const char *version_in(Arena *arena, const char *path)
{
    const char *text = file_read_text(arena, path);
    const StringList words = str_words(arena, text ? str_until(arena, text, "\n") : NULL, " \t");
    LIST_EACH (word, &words)
        if (strchr(*word, '.') && !(*word)[strspn(*word, "0123456789.")])
            return *word;
    return NULL;
}

static bool file_starts_with(Arena *arena, const char *path, const char *prefix)
{
    const char *text = file_read_text(arena, path);
    return text && str_starts(text, prefix);
}

static bool has_pci_display(Arena *arena)
{
    static const char folder[] = "/sys/bus/pci/devices";
    const StringList devices = file_list(arena, folder);
    LIST_EACH (device, &devices)
        if (file_starts_with(arena, str_format(arena, "%s/%s/vendor", folder, *device), "0x10de") &&
            file_starts_with(arena, str_format(arena, "%s/%s/class", folder, *device), "0x03"))
            return true;
    return false;
}

static Platform find_platform(const Variables *variables)
{
    if (exists("/.singularity.d"))
        return PLATFORM_APPTAINER;
    const bool is_container = exists("/.dockerenv") || exists("/run/.containerenv") ||
                              variables_has(variables, "KUBERNETES_SERVICE_HOST") ||
                              variables_get(variables, "NVIDIA_VISIBLE_DEVICES");
    return is_container ? PLATFORM_CONTAINER : PLATFORM_NATIVE;
}

/* /dev/dxg is there for any maker's GPU; Windows mounts libcuda only for NVIDIA's. */
static bool has_wsl_gpu(Arena *arena)
{
    return exists("/usr/lib/wsl/lib/libcuda.so.1") ||
           file_glob_first(arena, "/usr/lib/wsl/drivers", "*/libcuda.so.1.1");
}

Machine machine_inspect(Arena *arena, const Scenario *scenario)
{
    Machine machine = {.platform = find_platform(&scenario->variables)};
    if (scenario_declares_machine(scenario)) {
        machine.has_gpu = machine.is_declared = true;
        machine.gpus = scenario->gpus;
        machine.module_version = scenario->driver;
        return machine;
    }
    machine.is_wsl = exists("/dev/dxg");
    machine.is_jetson = exists("/etc/nv_tegra_release") ||
                        file_starts_with(arena, "/sys/devices/soc0/family", "Tegra");
    machine.module_version = version_in(arena, "/proc/driver/nvidia/version");
    if (!machine.module_version)
        machine.module_version = version_in(arena, "/sys/module/nvidia/version");
    machine.has_gpu = machine.module_version || machine.is_jetson ||
                      (machine.is_wsl ? has_wsl_gpu(arena) : has_pci_display(arena));
    return machine;
}

GpuList machine_listed_gpus(Arena *arena)
{
    GpuList gpus = {0};
    const StringList files = file_glob(arena, "/proc/driver/nvidia/gpus", "*/information");
    LIST_EACH (file, &files) {
        const char *model = str_after(file_read_text(arena, *file), "Model:");
        const char *name = model ? str_trim(arena, str_until(arena, model, "\n")) : "Unknown";
        LIST_PUSH(arena, &gpus, str_equal(name, "Unknown") ? (Gpu){0} : gpu_from_name(arena, name));
    }
    return gpus;
}
