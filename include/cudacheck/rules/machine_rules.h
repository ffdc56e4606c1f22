/* The rules about the driver and the GPUs. */
#pragma once

#include "cudacheck/rules/judge.h"

/* Runs before the rules about symbols: a wrong libcuda is the cause of what they would see. */
void rule_driver_file(Judge *judge);
void rule_driver_version(Judge *judge);
void rule_gpu_code(Judge *judge);

/* These concern no single consumer. */
void rule_gpu_access(const RuleContext *context, FindingList *findings);
void rule_declared_machine(const RuleContext *context, FindingList *findings);

/* The setting that keeps every GPU from CUDA, as NAME=value; NULL if there is none. */
const char *gpu_access_hidden_by(const RuleContext *context);
