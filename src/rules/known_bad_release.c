/* Releases whose defects XLA and JAX themselves warn of. */
#include "cudacheck/rules/compiler_advice.h"
#include "cudacheck/rules/install_rules.h"

typedef struct {
    const char *from, *below;
} Range;

static bool is_in(Version version, Range range)
{
    return version_known(version) && version_at_least(version, range.from) &&
           !(range.below && version_at_least(version, range.below));
}

static bool has_gpu_in(const Judge *judge, Range capabilities)
{
    LIST_EACH (gpu, &judge->context->machine->gpus)
        if (is_in(gpu->capability, capabilities))
            return true;
    return false;
}

static bool is_jax(const Judge *judge)
{
    return str_equal(judge->consumer->name, "jax");
}

static const struct {
    Range versions, gpus;
    const char *defect, *symptom;
    bool is_pinned_by_tensorflow; /* then a fresh TensorFlow has it, and only gets a note */
} bad_assemblers[] = {
    {{"12.0", "12.6.85"},
     {"9.0"},
     "miscompiles clamping on sm_90 and later",
     "CUDA versions 12.x.y up to and including 12.6.2 miscompile certain edge cases around "
     "clamping",
     true},
    {{"12.3.103", "12.3.104"},
     {"1.0"},
     "has a bug for which later releases of XLA refuse it",
     "wrong results or a failed compilation"},
    {{"1.0", "11.1"},
     {"1.0"},
     "miscompiles XLA's code",
     "ptxas before 11.1 is known to miscompile XLA code"},
};

static bool is_reported(const Judge *judge, const char *cause)
{
    LIST_EACH (finding, &judge->findings)
        if (str_equal((*finding)->cause, cause) && (*finding)->severity > SEVERITY_NOTE)
            return true;
    return false;
}

static void check_ptxas(Judge *judge, const XlaTools *xla)
{
    ARRAY_EACH (row, bad_assemblers) {
        if (!is_in(xla->ptxas.version, row->versions) || !has_gpu_in(judge, row->gpus) ||
            is_reported(judge, xla->ptxas.path))
            continue;
        const bool is_minor = xla->is_optional || (row->is_pinned_by_tensorflow && !is_jax(judge));
        Finding *finding =
            judge_report(judge, CODE_KNOWN_BAD_RELEASE, is_minor ? SEVERITY_NOTE : SEVERITY_WARNING,
                         xla->ptxas.path, "will run ptxas %s, which %s",
                         version_text(judge->arena, xla->ptxas.version), row->defect);
        compiler_show_tool(judge, finding, &xla->ptxas);
        finding->symptom = row->symptom;
        compiler_advise_xla(judge, finding, version_parse(row->versions.below));
    }
}

static void report_library(Judge *judge, Severity severity, const Load *load, Version version,
                           const char *defect, const char *symptom, const char *mended)
{
    if (judge_is_blamed(judge, load->copy->file))
        return;
    Finding *finding = judge_report(judge, CODE_KNOWN_BAD_RELEASE, severity, load->path,
                                    "will load %s %s, which %s", load->library->title,
                                    version_text(judge->arena, version), defect);
    judge_show_wrong_load(judge, finding, load);
    finding->symptom = symptom;
    if (mended)
        judge_want(judge, finding, load->library, version_parse(mended));
    else
        finding_advise(judge->arena, finding, "move to JAX's build for CUDA 13", NULL);
}

/* From _check_cuda_versions in JAX's CUDA plugin. */
static void check_libraries(Judge *judge, const XlaTools *xla)
{
    const Load *cudnn = outcome_find(judge->outcome, "cudnn");
    const Load *cublas = outcome_find(judge->outcome, "cublas");
    const Version loaded = load_version(outcome_cudnn(judge->outcome));
    const Range reordered = {"9.10.0", "9.10.1"};
    const bool is_cudnn_known = cudnn && cudnn->copy && loaded.depth >= VERSION_PATCH;

    if (is_cudnn_known && is_in(loaded, reordered) && !is_in(judge->consumer->cudnn, reordered))
        report_library(judge, SEVERITY_WARNING, cudnn, loaded, "broke binary compatibility",
                       "cuDNN 9.10.0 had a binary backward-compatibility issue", reordered.below);
    else if (is_cudnn_known && is_in(loaded, (Range){"9.0", "9.10.1"}) &&
             is_in(load_version(cublas), (Range){"12.9"}) &&
             judge->context->machine->gpus.count > 1)
        report_library(judge, SEVERITY_WARNING, cudnn, loaded,
                       "multiplies wrongly across GPUs with cuBLAS 12.9 or later",
                       "had an issue that caused some multi-GPU matmuls [...] to be functionally "
                       "incorrect",
                       "9.10.1");

    /* No cuBLAS for CUDA 12 is mended, so there a fresh installation has the defect too. */
    const bool is_mendable = judge->consumer->cuda.part[0] >= 13;
    if (str_after(xla->plugin_startup, "TMEM") &&
        is_in(load_version(cublas), (Range){"12.8", "13.2"}) &&
        has_gpu_in(judge, (Range){"10.0", "12.0"}))
        report_library(judge, is_mendable ? SEVERITY_WARNING : SEVERITY_NOTE, cublas,
                       load_version(cublas), "can corrupt data when kernels run side by side",
                       "has a known issue where many kernels free TMEM buffers multiple times",
                       is_mendable ? "13.2" : NULL);
}

void rule_known_bad_release(Judge *judge)
{
    const XlaTools *xla = judge->outcome->compilers->xla;
    check_ptxas(judge, xla);
    if (is_jax(judge))
        check_libraries(judge, xla);
}
