/* The installation that Python picks is sound, but not the one that the user wants. */
#include "cudacheck/inspect/package_audit.h"
#include "cudacheck/rules/install_rules.h"

static void check_shadowing(Judge *judge)
{
    Arena *arena = judge->arena;
    const Consumer *consumer = judge->consumer;
    const Python *python = judge->context->scenario->python;
    const Shadowed *shadowed = &judge->outcome->audit->shadowed;
    if (!shadowed->path)
        return;
    /* Without root, the user site is the way to get past the system's packages. */
    const bool is_systems = str_equal(python->prefix, "/usr");
    const char *place = shadowed->by_user_site ? "the user site" : "PYTHONPATH";
    Finding *finding =
        judge_report(judge, CODE_PACKAGE_SHADOWED, is_systems ? SEVERITY_NOTE : SEVERITY_WARNING,
                     place, "is imported from %s, which hides the environment's own", place);
    finding_add_evidence(arena, finding,
                         (Evidence){EVIDENCE_LOADS, consumer->path,
                                    version_parse(consumer->version),
                                    str_format(arena, "found by %s", place)});
    finding_add_evidence(arena, finding,
                         (Evidence){EVIDENCE_HIDES, shadowed->path, shadowed->version});
    finding->symptom = str_format(
        arena, "installing or upgrading %s in the environment changes nothing", consumer->name);
    LIST_PUSH(arena, &finding->hints.variables,
              shadowed->by_user_site ? (VariableChange){"PYTHONNOUSERSITE", "1"}
                                     : (VariableChange){"PYTHONPATH", shadowed->python_path});
}

/* The frameworks that do a job's computing. Those without a `wheel` have no CPU build. */
typedef struct {
    const char *name;
    const char *wheel, *conda; /* what to install for the GPU */
    const char *symptom;
} Engine;

static const Engine engines[] = {
    {"torch", "torch", "pytorch-gpu", "AssertionError: Torch not compiled with CUDA enabled"},
    {"tensorflow", "tensorflow[and-cuda]", "tensorflow-gpu",
     "tf.config.list_physical_devices('GPU') returns []"},
    {"jax", "jax[cuda12]", "jaxlib=*=cuda*",
     "An NVIDIA GPU may be present on this machine, but a CUDA-enabled jaxlib is not installed"},
    {"onnxruntime", "onnxruntime-gpu", "onnxruntime=*=*cuda*",
     "Specified provider 'CUDAExecutionProvider' is not in available provider names"},
    {"ctranslate2", "ctranslate2", "ctranslate2=*=cuda*",
     "This CTranslate2 package was not compiled with CUDA support"},
    {"cupy"},
    {"tensorrt"},
};

static const Engine *engine_of(const Consumer *consumer)
{
    ARRAY_EACH (engine, engines)
        if (str_equal(engine->name, consumer->name))
            return engine;
    return NULL;
}

static bool does_another_use_a_gpu(const Judge *judge)
{
    LIST_EACH (other, judge->context->consumers)
        if (engine_of(*other) &&
            ((*other)->build == BUILD_CUDA || (*other)->build == BUILD_OTHER_GPU))
            return true;
    return false;
}

/* A CPU build often comes as another framework's dependency, and then nobody wants more of it. */
static Severity cpu_build_severity(const Judge *judge)
{
    const Scenario *scenario = judge->context->scenario;
    const bool is_alone = !does_another_use_a_gpu(judge);
    if (scenario->requires_gpu && (is_alone || scenario->imports.count))
        return SEVERITY_ERROR;
    return is_alone && judge->context->machine->has_gpu ? SEVERITY_WARNING : SEVERITY_NOTE;
}

static void advise_gpu_build(Judge *judge, Finding *finding, const Engine *engine)
{
    Arena *arena = judge->arena;
    const Package *package = judge->consumer->package;
    if (judge->outcome->audit->is_from_conda) {
        LIST_PUSH(arena, &finding->hints.install, engine->conda);
        return;
    }
    if (package)
        LIST_PUSH(arena, &finding->hints.uninstall, package->name);
    LIST_PUSH(arena, &finding->hints.install,
              package ? str_format(arena, "%s==%s.*", engine->wheel,
                                   str_until(arena, package->version, "+"))
                      : engine->wheel);
}

static bool is_overwritten(const Judge *judge)
{
    LIST_EACH (conflict, &judge->outcome->audit->conflicts)
        if ((*conflict)->is_own)
            return true;
    return false;
}

static void check_cpu_build(Judge *judge)
{
    const Consumer *consumer = judge->consumer;
    const Engine *engine = engine_of(consumer);
    if (consumer->build != BUILD_CPU || !engine || !engine->wheel || is_overwritten(judge))
        return;
    Finding *finding = judge_report(judge, CODE_CPU_ONLY_BUILD, cpu_build_severity(judge),
                                    consumer->path, "is a CPU build, and cannot use a GPU");
    finding_add_evidence(
        judge->arena, finding,
        (Evidence){EVIDENCE_LOADS, consumer->path, version_parse(consumer->version)});
    finding->symptom = engine->symptom;
    advise_gpu_build(judge, finding, engine);
}

void rule_package_choice(Judge *judge)
{
    if (!judge->outcome->audit)
        return;
    check_shadowing(judge);
    check_cpu_build(judge);
}
