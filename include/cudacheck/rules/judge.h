/* What a rule is given, and what rules share. Each finding code has one rule, which its row in
 * findings/codes.def names. Any rule may also report not-checked, where it cannot tell. */
#pragma once

#include "cudacheck/inspect/compilers.h"
#include "cudacheck/nvidia/fatbin.h"
#include "cudacheck/rules/rules.h"

typedef struct {
    Arena *arena;
    const RuleContext *context;
    const Outcome *outcome; /* these two are NULL unless the rule runs PER_CONSUMER */
    const Consumer *consumer;
    const FailedOrder *failed_order; /* PER_FAILED_ORDER */
    const OutcomeList *outcomes;     /* PER_SCENARIO */

    const FindingList *earlier; /* from the consumers that were judged before */
    FindingList findings;
    LIST(const ElfFile *) blamed; /* files that an earlier rule has made its cause */
    StringList blamed_names;      /* and files whose absence one has explained */

    LIST(struct CodeVerdict) code_verdicts; /* own_code.c keeps one for each GPU */
} Judge;

#define CODE(constant, name, rule, ...) void rule(Judge *judge);
#include "cudacheck/findings/codes.def"
#undef CODE

/* Starts a finding. If there is a consumer, the summary is formatted after its name. */
Finding *judge_report(Judge *judge, FindingCode code, Severity severity, const char *cause,
                      const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Reports a finding that the consumer's framework has worded. */
void judge_adopt(Judge *judge, Finding *finding);

/* Later rules leave a blamed file alone. If loading it fails outright, that failure is what the
 * user sees first, so it becomes the finding's symptom. */
void judge_blame(Judge *judge, Finding *finding, const ElfFile *file);
bool judge_is_blamed(const Judge *judge, const ElfFile *file);

/* Adds the evidence that `request` gets a file, and why. `copy` may be NULL. */
void judge_show_loaded(Judge *judge, Finding *finding, const LinkRequest *request,
                       const LibraryCopy *copy);
void judge_show_hidden(Judge *judge, Finding *finding, const HiddenCopyList *hidden);

/* Both of the above for a load, which also becomes the one that a fix must change. */
void judge_show_wrong_load(Judge *judge, Finding *finding, const Load *load);

/* The load that has this file, or NULL. */
const Load *judge_load_of(const Judge *judge, const ElfFile *file);

/* Whether a copy was built for the consumer's CUDA major, as far as both are known. */
bool judge_fits_cuda(const Judge *judge, const LibraryCopy *copy);

/* Notes that a fix must supply `library` in the major of `lowest`, at least at that version. */
void judge_want(Judge *judge, Finding *finding, const NvidiaLibrary *library, Version lowest);

/* The consumer's first request that gets this file, or NULL. */
const LinkRequest *judge_request_for(const Judge *judge, FileInfo file);

/* Whether the consumer's own version check lets this cuDNN pass. */
bool judge_accepts_cudnn(const Judge *judge, Version version);

/* Makes the consumer's refusal of this cuDNN the symptom. */
void judge_refuse_cudnn(Judge *judge, Finding *finding, Version loaded);

/* A finding about a tool that the consumer would compile with, no graver than its toolchain.
 * `problem` follows its version in the summary, and `lowest`, which may be unknown, is the oldest
 * release to advise. In compilers.c. */
Finding *judge_report_tool(Judge *judge, const ToolNeed *need, FindingCode code, Severity severity,
                           const char *problem, Version lowest);

/* The declared driver does not support a declared GPU. `wanted` follows "use driver". In
 * driver_version.c. */
void judge_report_declared(Judge *judge, FindingCode code, const Gpu *gpu, const char *wanted);

/* Whether the declared driver is older than this GPU, whose code is then beside the point. */
bool judge_driver_predates(const Judge *judge, const Gpu *gpu);

#define NO_KERNEL_IMAGE "error 209: no kernel image is available for execution on the device"

/* The next four are in own_code.c. */

/* Reports each GPU on which the consumer's own code fares as `fit` says. */
void judge_own_code(Judge *judge, Fit fit);

/* Whether that code runs on `gpu`, which must point into the machine's `gpus`. */
bool judge_own_code_runs(Judge *judge, const Gpu *gpu);

/* Advises a build of the consumer that has code for this capability. */
void judge_advise_build(Judge *judge, Finding *finding, Version capability);

/* The `cause` of a finding about a file that does not run on a GPU. Findings with one cause are
 * merged: those for a CUDA major that has dropped the GPU, and those of a framework and its
 * extensions. */
const char *judge_gpu_cause(const Judge *judge, const Gpu *gpu, const char *path);

/* The setting that keeps every GPU from CUDA, as NAME=value; or NULL. In gpu_access.c. */
const char *judge_gpus_hidden_by(const Judge *judge);

/* What could not be learned of a running process or a Jupyter kernel. In subject.c. */
void judge_subject(Judge *judge);
