/* What each rule is given, and the rules about loading. A new check is a row in rules.c, and a
 * function declared here, in install_rules.h or in machine_rules.h. */
#pragma once

#include "cudacheck/rules/rules.h"

typedef struct {
    Arena *arena;
    const RuleContext *context;
    const Outcome *outcome;
    const Consumer *consumer;
    FindingList findings;
    LIST(const ElfFile *) blamed; /* files that an earlier rule has made its cause */
    StringList blamed_names;      /* and files whose absence one has explained */
} Judge;

/* Starts a finding about the consumer. The summary is formatted after the consumer's name. */
Finding *judge_report(Judge *judge, FindingCode code, Severity severity, const char *cause,
                      const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Later rules leave a blamed file alone. If loading it fails outright, that failure is what the
 * user sees first, so it becomes the finding's symptom. */
void judge_blame(Judge *judge, Finding *finding, const ElfFile *file);
bool judge_is_blamed(const Judge *judge, const ElfFile *file);

/* Adds the evidence that `request` gets a file, and why. `copy` may be NULL. */
void judge_show_winner(Judge *judge, Finding *finding, const LinkRequest *request,
                       const LibraryCopy *copy);
void judge_show_hidden(Judge *judge, Finding *finding, const HiddenList *hidden);

/* The same two for a load, which becomes the finding's intruder. */
void judge_show_wrong_load(Judge *judge, Finding *finding, const Load *load);

/* The load that has this file, or NULL. */
const Load *judge_load_of(const Judge *judge, const ElfFile *file);

/* Whether a copy was built for the consumer's CUDA major, as far as both are known. */
bool judge_fits_cuda(const Judge *judge, const LibraryCopy *copy);

/* Notes that a cure must supply `library` in the major of `lowest`, at least at that version. */
void judge_want(Judge *judge, Finding *finding, const NvidiaLibrary *library, Version lowest);

/* Whether the consumer's own rule accepts a cuDNN. An unknown version is not refused. */
bool cudnn_is_accepted(const Consumer *consumer, Version version);

void rule_library_broken(Judge *judge);
void rule_family_mixed(Judge *judge);
void rule_cudnn_mismatch(Judge *judge);
void rule_library_missing(Judge *judge);
void rule_symbol_missing(Judge *judge);
void rule_failed_modules(Judge *judge);
void rule_runtime_mismatch(Judge *judge);
void rule_not_checked(Judge *judge);
