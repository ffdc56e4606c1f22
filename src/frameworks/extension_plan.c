#include "cudacheck/frameworks/extensions.h"

#include "cudacheck/base/path.h"
#include "cudacheck/model/shipped.h"
#include "cudacheck/packages/record.h"

#include <ctype.h>
#include <string.h>

static bool differ_only_in_digits(const char *left, const char *right)
{
    static const char digits[] = "0123456789";
    while (*left || *right) {
        if (isdigit((unsigned char)*left) && isdigit((unsigned char)*right)) {
            left += strspn(left, digits);
            right += strspn(right, digits);
        } else if (*left++ != *right++) {
            return false;
        }
    }
    return true;
}

/* One of several builds, for different releases of something, among which the package chooses:
 * libcore6.so beside libcore7.so, or cu12/ops.so beside cu13/ops.so. */
static bool is_alternative(const Consumer *extension, const char *module)
{
    LIST_EACH (other, &extension->modules)
        if (*other != module && differ_only_in_digits(*other, module))
            return true;
    return false;
}

void extension_plan_describe(Facts *facts, Consumer *extension)
{
    LIST_EACH (module, &extension->modules)
        if (!is_alternative(extension, *module))
            consumer_learn_from_needs(extension, facts_elf(facts, *module));
    extension->preload_advice = "open them by path before the import, unless the package does";
}

static bool names_gpu(const char *package)
{
    const char *suffix = str_after(package, "-cu");
    return strstr(package, "torch") || strstr(package, "cuda") || strstr(package, "gpu") ||
           str_starts(package, "nvidia") || (suffix && isdigit((unsigned char)*suffix));
}

/* A general package, such as PyTables, may carry a plug-in for those who have torch or CUDA. */
static bool has_only_plugins(Process *process, const Consumer *extension)
{
    const Package *package = extension->package;
    StringList names = package_set_dependencies(
        python_packages(process->facts, process->scenario->python), package, NO_EXTRA);
    LIST_PUSH(process->arena, &names, package->name);
    LIST_EACH (name, &names)
        if (names_gpu(*name))
            return false;
    const RecordedFileList *files = record_native_files(process->facts, package);
    LIST_EACH (file, files)
        if (!str_starts(path_name(file->path), "lib") &&
            !strings_contain(&extension->modules, file->path))
            return true;
    return false;
}

/* Whether CUDA or torch is at fault. A missing FFmpeg or MPI is not our business, and a missing
 * symbol of unknown origin may be one that the package's own code supplies. */
static bool is_conflict(const Facts *facts, const LinkProblem *problem)
{
    if (problem->kind == LINK_NOT_FOUND)
        return nvidia_library_of_file(problem->request->name) ||
               framework_with_library(facts, problem->request->name);
    return problem->request || framework_with_symbol(facts, problem->symbol) ||
           str_starts(problem->symbol, "nccl");
}

static bool has_conflict(const Facts *facts, const LinkResult *result)
{
    LIST_EACH (problem, &result->problems)
        if (is_conflict(facts, problem))
            return true;
    return false;
}

static void start(Process *process, const Consumer *extension)
{
    Outcome *outcome = process->outcome;
    StringList conflicting = {0};
    bool has_working_module = false;
    LIST_EACH (module, &extension->modules) {
        const LinkResult result = shipped_open(process, extension->package, *module, false);
        has_working_module = has_working_module || !result.failed;
        if (!result.failed)
            continue;
        LIST_PUSH(process->arena, &outcome->failed_modules,
                  (FailedModule){.path = *module, .problem = result.problems.items[0]});
        if (has_conflict(process->facts, &result) && !is_alternative(extension, *module))
            LIST_PUSH(process->arena, &conflicting, *module);
    }
    if (has_working_module || !conflicting.count || has_only_plugins(process, extension))
        return;
    outcome->failed_modules.count = 0;
    LIST_EACH (module, &conflicting)
        shipped_open(process, extension->package, *module, true);
}

const Framework framework_extension = {.start = start, .is_auxiliary = true};
