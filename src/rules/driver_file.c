/* Is the libcuda that wins the right one for this machine? */
#include "cudacheck/inspect/driver_use.h"
#include "cudacheck/nvidia/drivers.h"
#include "cudacheck/rules/machine_rules.h"

#define MISMATCH_SYMPTOM                                                                           \
    "error 803: system has unsupported display driver / cuda driver combination"
#define COMPAT_SYMPTOM "error 804: forward compatibility was attempted on non supported HW"
#define COMPAT_ADVICE "remove the cuda-compat package, so that the machine's own driver loads"

typedef struct {
    Judge *judge;
    Arena *arena;
    const Machine *machine;
    const DriverUse *driver;
    const Load *load;
    int status; /* of cuInit; 0 if it was not tried */
} DriverCheck;

static bool is_right_for_machine(const DriverCheck *check, const LibraryCopy *copy)
{
    if (copy->library != check->load->library || copy->file->state != ELF_USABLE ||
        copy == check->load->copy)
        return false;
    const DriverKind kind = driver_file_kind(copy);
    /* Windows mounts the same library three times, under different names. */
    if (check->machine->is_wsl && kind == DRIVER_WSL)
        return str_ends(copy->found_as, ".so.1");
    if (check->machine->is_wsl && version_known(copy->version))
        return false;
    return kind == DRIVER_ORDINARY &&
           version_agrees(copy->version, version_parse(check->machine->module_version),
                          VERSION_FULL);
}

static void offer_right_copies(const DriverCheck *check, Finding *finding)
{
    if (check->machine->is_declared)
        return;
    LIST_EACH (copy, &check->judge->context->facts->copies) {
        if (!is_right_for_machine(check, *copy))
            continue;
        LIST_PUSH(check->arena, &finding->hints.better_copies, (*copy)->found_as);
        if (!load_hides(check->load, *copy))
            finding_add_evidence(
                check->arena, finding,
                (Evidence){EVIDENCE_INSTALLED, (*copy)->path, .detail = "not searched"});
    }
}

static void show_winner(const DriverCheck *check, Finding *finding, const char *symptom,
                        const char *advice)
{
    judge_show_wrong_load(check->judge, finding, check->load);
    offer_right_copies(check, finding);
    finding->symptom = symptom;
    if (advice)
        finding_advise(check->arena, finding, advice, NULL);
}

/* Completes a finding whose cause is the file that wins. */
static void blame_winner(const DriverCheck *check, Finding *finding, const char *symptom,
                         const char *advice)
{
    judge_blame(check->judge, finding, check->load->copy->file);
    show_winner(check, finding, symptom, advice);
}

static const char *how_to_get_driver(const DriverCheck *check)
{
    if (!check->machine->has_gpu)
        return "nothing, unless this is to run on a GPU; --driver and --gpu judge for such a "
               "machine";
    if (check->machine->platform == PLATFORM_APPTAINER)
        return "start the container with --nv, and keep /.singularity.d/libs in LD_LIBRARY_PATH";
    if (check->machine->platform == PLATFORM_CONTAINER)
        return "start the container with the GPUs (docker run --gpus all), and with \"compute\" in "
               "NVIDIA_DRIVER_CAPABILITIES";
    if (check->machine->is_wsl)
        return "install NVIDIA's driver on Windows, and none inside WSL";
    return check->machine->module_version
               ? "install the driver's CUDA library, in the kernel module's version"
               : "install NVIDIA's driver, and reboot";
}

static void report_missing(const DriverCheck *check)
{
    const LinkRequest *request = check->load->request;
    const char *name = request->name;
    Finding *finding = judge_report(check->judge, CODE_DRIVER_MISSING,
                                    check->machine->has_gpu ? SEVERITY_ERROR : SEVERITY_NOTE, name,
                                    "will not find the driver's %s", name);
    if (request->requester)
        finding_add_evidence(check->arena, finding,
                             (Evidence){EVIDENCE_NEEDS, request->requester->path});
    const bool is_libcuda = nvidia_library_is(check->load->library, "cuda");
    finding->symptom =
        is_libcuda && check->load->when == WHEN_USE && !check->driver->copy
            ? "Found no NVIDIA driver on your system; or error 35, cudaErrorInsufficientDriver"
            : link_problem_message(check->arena,
                                   &(LinkProblem){LINK_NOT_FOUND, .request = request});
    if (is_libcuda && check->driver->copy) {
        finding_advise(check->arena, finding,
                       "link libcuda.so to libcuda.so.1 in a folder on LD_LIBRARY_PATH", NULL);
        return;
    }
    offer_right_copies(check, finding);
    if (finding->hints.better_copies.count)
        finding->summary =
            str_format(check->arena, "%s: it is installed, but out of reach", finding->summary);
    else
        finding_advise(check->arena, finding, how_to_get_driver(check), NULL);
}

static void report_stub(const DriverCheck *check)
{
    const Load *load = check->load;
    Finding *finding = judge_report(
        check->judge, CODE_DRIVER_STUB, check->machine->has_gpu ? SEVERITY_ERROR : SEVERITY_WARNING,
        load->path, "will load a link-time stub of %s in place of the driver's",
        load->request->name);
    blame_winner(check, finding,
                 nvidia_library_is(load->library, "cuda")
                     ? "error 34: CUDA driver is a stub library"
                     : "NVML error 9: Driver Not Loaded",
                 "keep stubs off the run-time search path: they are for linking only");
}

static void report_wsl(const DriverCheck *check)
{
    const LibraryCopy *copy = check->driver->linux_copy_in_wsl;
    Finding *finding =
        judge_report(check->judge, CODE_DRIVER_WSL, SEVERITY_ERROR, "wsl",
                     "will load a Linux driver's lib%s, but in WSL only Windows' driver works",
                     copy->library->name);
    const char *advice = driver_file_kind(copy) == DRIVER_COMPAT
                             ? COMPAT_ADVICE
                             : "remove the Linux driver packages (libnvidia-compute-*), and "
                               "install only a cuda-toolkit-X-Y";
    if (copy == check->driver->copy) {
        blame_winner(check, finding, "error 100: no CUDA-capable device is detected", advice);
        return;
    }
    finding_add_evidence(check->arena, finding,
                         (Evidence){EVIDENCE_LOADS, copy->path, copy->version});
    finding->symptom = "nvidia-smi works, but the first JIT compilation or NVML call fails";
    finding_advise(check->arena, finding, advice, NULL);
}

static bool accepts_module(const DriverCheck *check)
{
    const Version module = version_parse(check->machine->module_version);
    LIST_EACH (branch, &check->driver->branches)
        if (*branch == module.part[0])
            return true;
    return !version_known(module) || !check->driver->branches.count;
}

static const Gpu *find_gpu(const Machine *machine, GpuClass class)
{
    LIST_EACH (gpu, &machine->gpus)
        if (gpu->class == class)
            return gpu;
    return NULL;
}

/* Orders the libcuda's version against the kernel module's; 0 if either is unknown. */
static int compare_with_module(const DriverCheck *check)
{
    const Version own = check->driver->copy->version;
    const Version module = version_parse(check->machine->module_version);
    return check->machine->is_jetson || version_agrees(own, module, VERSION_FULL)
               ? 0
               : version_compare(own, module, VERSION_FULL);
}

static Finding *report_compat(const DriverCheck *check, Severity severity, const char *verdict)
{
    const char *version = check->driver->version ? check->driver->version : "of unknown version";
    return judge_report(check->judge, CODE_DRIVER_COMPAT, severity, check->load->path,
                        "will load the forward-compatibility libcuda %s, which %s", version,
                        verdict);
}

static void report_refusal(const DriverCheck *check, const char *refuser, const char *symptom)
{
    Finding *finding =
        report_compat(check, SEVERITY_ERROR, str_format(check->arena, "%s refuses", refuser));
    blame_winner(check, finding, symptom, COMPAT_ADVICE);
}

/* It must be newer than the kernel module, accept its branch, and meet a data-center GPU. */
static void check_compat(const DriverCheck *check)
{
    const Machine *machine = check->machine;
    const char *module = machine->module_version;
    const int order = compare_with_module(check);
    const bool is_own_driver = module && version_known(check->driver->copy->version) && order == 0;
    const bool tables_apply = machine->has_gpu && !machine->is_jetson && !is_own_driver;
    const Gpu *geforce = tables_apply ? find_gpu(machine, GPU_CLASS_CONSUMER) : NULL;
    const bool class_is_unknown = !machine->gpus.count || find_gpu(machine, GPU_CLASS_UNKNOWN);

    if (check->status == DRIVER_ERROR_MISMATCH ||
        (tables_apply && (order < 0 || !accepts_module(check)))) {
        report_refusal(check,
                       str_format(check->arena, "kernel module %s", module ? module : "in use"),
                       MISMATCH_SYMPTOM);
    } else if (geforce || check->status == DRIVER_ERROR_COMPAT) {
        report_refusal(check, geforce ? gpu_describe(check->arena, geforce) : "this GPU",
                       COMPAT_SYMPTOM);
    } else if (tables_apply && class_is_unknown) {
        /* It may well work, so it is not blamed, and the later rules judge it too. */
        Finding *finding = report_compat(check, SEVERITY_WARNING, "only data-center GPUs accept");
        show_winner(check, finding, COMPAT_SYMPTOM, COMPAT_ADVICE);
    }
}

static void check_module(const DriverCheck *check)
{
    const char *module = check->machine->module_version;
    const bool differs = compare_with_module(check) != 0;
    if (!differs && check->status != DRIVER_ERROR_MISMATCH)
        return;
    Finding *finding =
        differs
            ? judge_report(check->judge, CODE_DRIVER_MISMATCH, SEVERITY_ERROR, check->load->path,
                           "will load libcuda %s, but the kernel module is %s",
                           check->driver->version, module)
            : judge_report(check->judge, CODE_DRIVER_MISMATCH, SEVERITY_ERROR, check->load->path,
                           "will load a libcuda that is not the kernel module's version");
    blame_winner(check, finding, MISMATCH_SYMPTOM, NULL);
    if (!finding->hints.better_copies.count)
        finding_advise(check->arena, finding, driver_error(DRIVER_ERROR_MISMATCH)->cure, NULL);
}

static void check_start(const DriverCheck *check)
{
    const GpuAnswer *answer = check->driver->answer;
    if (!answer || judge_is_blamed(check->judge, check->driver->copy->file) ||
        !check->machine->has_gpu)
        return;
    if (answer->problem) {
        Finding *finding =
            judge_report(check->judge, CODE_NOT_CHECKED, SEVERITY_WARNING, "cuInit",
                         "could not be checked against the GPUs: the driver %s", answer->problem);
        finding_advise(check->arena, finding,
                       "allow it more time with --timeout, or name the GPU with --gpu", NULL);
    } else if (check->status && !(check->status == DRIVER_ERROR_NO_DEVICE &&
                                  gpu_access_hidden_by(check->judge->context))) {
        const DriverError *error = driver_error(check->status);
        Finding *finding =
            judge_report(check->judge, CODE_DRIVER_ERROR, SEVERITY_ERROR, check->load->path,
                         "cannot start the driver: %s", error->meaning);
        blame_winner(
            check, finding,
            str_format(check->arena, "cuInit fails with %s (%d)", error->name, check->status),
            error->cure);
    }
}

/* The same driver can be asked for as libcuda.so too, and NVML beside it. */
static void check_presence(const DriverCheck *check)
{
    const bool has_driver = check->load->copy || check->machine->is_declared;
    LIST_EACH (load, &check->judge->outcome->loads) {
        DriverCheck each = *check;
        each.load = *load;
        const bool is_first = *load == check->load;
        if (each.load->library->role != ROLE_DRIVER || each.load->is_optional ||
            (!is_first && !has_driver))
            continue;
        if (!each.load->copy && !check->machine->is_declared)
            report_missing(&each);
        else if (each.load->copy && each.load->request->object &&
                 driver_file_kind(each.load->copy) == DRIVER_STUB &&
                 (is_first || !nvidia_library_is(each.load->library, "cuda")))
            report_stub(&each);
    }
}

void rule_driver_file(Judge *judge)
{
    const DriverUse *driver = judge->outcome->driver;
    if (!driver)
        return;
    const DriverCheck check = {judge,
                               judge->arena,
                               judge->context->machine,
                               driver,
                               outcome_find(judge->outcome, "cuda"),
                               driver->answer ? driver->answer->status : 0};
    check_presence(&check);
    if (!driver->copy || judge_is_blamed(judge, driver->copy->file))
        return;
    if (driver->linux_copy_in_wsl)
        report_wsl(&check);
    if (driver_use_works(driver) || judge_is_blamed(judge, driver->copy->file))
        return; /* a driver that starts is right, whatever the tables say */
    if (driver->kind == DRIVER_COMPAT)
        check_compat(&check);
    else
        check_module(&check);
    check_start(&check);
}
