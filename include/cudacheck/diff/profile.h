/* What is compared of one report. It holds no path and no host name. */
#pragma once

#include "cudacheck/base/list.h"

#include <cjson/cJSON.h>

typedef enum {
    TRAIT_DRIVER,
    TRAIT_GPUS,
    TRAIT_CONSUMER,
    TRAIT_LIBRARY,
    TRAIT_FINDING,
} TraitKind;

typedef struct {
    TraitKind kind;
    const char *name;     /* of the consumer, library or finding; otherwise "" */
    const char *consumer; /* that loads the library; otherwise "" */
    const char *value;
} Trait;

/* In the order of trait_compare, in which no two are equal. */
typedef LIST(Trait) Profile;

/* Orders what the traits are about, whatever their values. */
int trait_compare(const Trait *left, const Trait *right);

const char *trait_kind_name(TraitKind kind);

/* Returns why `report` is none, or NULL. The profile points into `report`. */
const char *profile_read(Arena *arena, const cJSON *report, Profile *profile);

Profile profile_copy(Arena *arena, const Profile *profile);

/* Equal for profiles that agree in everything. */
const char *profile_signature(Arena *arena, const Profile *profile);

/* NULL if the profile has no such trait. */
const char *profile_value(const Profile *profile, const Trait *trait);
