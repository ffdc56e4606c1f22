/* Commands for the tool that owns an environment: pip, uv or conda. */
#pragma once

#include "cudacheck/findings/finding.h"

typedef enum {
    INSTALLER_NONE, /* the consumer is no package */
    INSTALLER_PIP,
    INSTALLER_UV,
    INSTALLER_UV_PROJECT, /* the next sync undoes what pyproject.toml does not say */
    INSTALLER_CONDA,
} InstallerKind;

typedef struct {
    Arena *arena;
    InstallerKind kind;
    const Scenario *scenario;
} Installer;

/* The tool that installed `consumer`, which may be NULL. */
Installer installer_of(Facts *facts, const Scenario *scenario, const Consumer *consumer);

/* A fix with this summary, and the command that carries out the order. */
Fix installer_fix(const Installer *installer, const char *summary, const PackageChange *change);
