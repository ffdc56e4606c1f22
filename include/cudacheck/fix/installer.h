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

typedef struct {
    StringList uninstall, install;
    bool only_these;   /* leave their dependencies as they are */
    bool is_reinstall; /* the same versions are installed already */
    bool overrides_pin;
    const char *torch_backend; /* such as "cu126"; or NULL */
} Order;

/* The tool that installed `consumer`, which may be NULL. */
Installer installer_of(Arena *arena, const Scenario *scenario, const Consumer *consumer);

/* A fix with this summary, and the command that carries out the order. */
Fix installer_fix(const Installer *installer, const char *summary, const Order *order);
