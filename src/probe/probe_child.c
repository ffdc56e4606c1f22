#include "cudacheck/probe/probe_child.h"

#include "cudacheck/base/str.h"
#include "cudacheck/nvidia/libraries.h"
#include "cudacheck/nvidia/packed.h"
#include "cudacheck/probe/cuda_abi.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

static Version call_property(AbiGetProperty *get)
{
    static const AbiEnum properties[] = {ABI_PROPERTY_MAJOR, ABI_PROPERTY_MINOR,
                                         ABI_PROPERTY_PATCH};
    Version version = {0};
    ARRAY_EACH (property, properties)
        if (get(*property, &version.part[version.depth++]) != ABI_SUCCESS)
            return (Version){0};
    return version;
}

static long call_integer(AbiGetInteger *get)
{
    int number = 0;
    return get(&number) == ABI_SUCCESS ? number : 0;
}

static Version call_version_function(VersionCall call, void *function)
{
    Version version = {0};
    uint32_t counter = 0;
    switch (call) {
    case CALL_PROPERTY:
        return call_property((AbiGetProperty *)function);
    case CALL_CUDA:
        return packed_cuda(call_integer((AbiGetInteger *)function));
    case CALL_NCCL:
        return packed_release(call_integer((AbiGetInteger *)function));
    case CALL_CUDNN:
    case CALL_CUTENSOR:
        return packed_release((long)((AbiGetSize *)function)());
    case CALL_TENSORRT:
        return packed_release(((AbiGetInt32 *)function)());
    case CALL_CUPTI:
        return ((AbiGetCounter *)function)(&counter) == ABI_SUCCESS ? packed_cupti(counter)
                                                                    : version;
    case CALL_MAJOR_MINOR:
        if (((AbiGetPair *)function)(&version.part[0], &version.part[1]) == ABI_SUCCESS)
            version.depth = VERSION_MINOR;
        break;
    case CALL_NVSHMEM:
        ((AbiGetTriple *)function)(&version.part[0], &version.part[1], &version.part[2]);
        version.depth = VERSION_PATCH;
        break;
    case CALL_NONE:
        break;
    }
    return version;
}

/* cuDNN's front library passes the question on to the first part that it loads. */
static int find_cudnn_part(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    const NvidiaLibrary *library = nvidia_library_of_file(object->dlpi_name);
    if (!library || library->family != FAMILY_CUDNN || nvidia_library_is(library, "cudnn"))
        return 0;
    *(const char **)path = object->dlpi_name;
    return 1;
}

static const char *answering_file(const NvidiaLibrary *library, void *function)
{
    Dl_info definition = {0};
    const char *path = dladdr(function, &definition) ? definition.dli_fname : "";
    if (library->family == FAMILY_CUDNN)
        dl_iterate_phdr(find_cudnn_part, (void *)&path);
    return path;
}

static void put_version(Arena *arena, int answer, const char *key, Version version)
{
    if (version_known(version))
        dprintf(answer, "%s%s\n", key, version_text(arena, version));
}

static void tell_version(int answer, void *handle, const NvidiaLibrary *library, const char *path)
{
    Arena *arena = arena_create();
    void *function = dlsym(handle, library->version_function);
    if (function)
        put_version(arena, answer, PROBE_KEY_VERSION,
                    call_version_function(library->call, function));
    if (function && library->role == ROLE_DRIVER)
        dprintf(answer, PROBE_KEY_STATUS "%u\n", ((AbiGetInteger *)function)(&(int){0}));
    void *cuda_function = library->cuda_function ? dlsym(handle, library->cuda_function) : NULL;
    if (cuda_function)
        put_version(arena, answer, PROBE_KEY_CUDA,
                    packed_cuda((long)((AbiGetSize *)cuda_function)()));
    dprintf(answer, PROBE_KEY_ANSWERED_BY "%s",
            function ? answering_file(library, function) : path);
}

static void tell_gpus(int answer, void *handle)
{
    AbiInit *init = (AbiInit *)dlsym(handle, "cuInit");
    AbiGetInteger *get_count = (AbiGetInteger *)dlsym(handle, "cuDeviceGetCount");
    AbiDeviceGet *get_device = (AbiDeviceGet *)dlsym(handle, "cuDeviceGet");
    AbiDeviceGetName *get_name = (AbiDeviceGetName *)dlsym(handle, "cuDeviceGetName");
    AbiDeviceGetAttribute *get_attribute =
        (AbiDeviceGetAttribute *)dlsym(handle, "cuDeviceGetAttribute");
    if (!init) {
        dprintf(answer, PROBE_KEY_ERROR "it has no cuInit\n");
        return;
    }
    const AbiEnum status = init(0);
    dprintf(answer, PROBE_KEY_STATUS "%u\n", status);
    if (status != ABI_SUCCESS || !get_count || !get_device || !get_name || !get_attribute)
        return;

    const long count = call_integer(get_count);
    for (int ordinal = 0, device = 0;
         ordinal < count && get_device(&device, ordinal) == ABI_SUCCESS; ordinal++) {
        char name[256] = "";
        int major = 0;
        int minor = 0;
        get_name(name, sizeof name - 1, device);
        get_attribute(&major, ABI_CAPABILITY_MAJOR, device);
        get_attribute(&minor, ABI_CAPABILITY_MINOR, device);
        dprintf(answer, PROBE_KEY_GPU "%d.%d %s\n", major, minor, name);
    }
}

_Noreturn void probe_child_run(const char *name, const char *path)
{
    const bool wants_gpus = str_equal(name, PROBE_CHILD_GPUS);
    const NvidiaLibrary *library = nvidia_library_named(name);
    if (!wants_gpus && (!library || library->call == CALL_NONE))
        _exit(2);
    /* Whatever the library prints goes with standard error, away from the answer. */
    const int answer = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    const pid_t self = getpid();
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (getpid() != self) /* the library forked, and both sides came back */
        _exit(0);
    if (!handle)
        dprintf(answer, PROBE_KEY_ERROR "%s\n", dlerror());
    else if (wants_gpus)
        tell_gpus(answer, handle);
    else
        tell_version(answer, handle, library, path);
    _exit(0); /* a destructor could still crash or hang */
}
