#include "cudacheck/diff/profile.h"

#include "cudacheck/analysis/analysis.h"
#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/base/text.h"

#include <stdlib.h>
#include <string.h>

#define UNKNOWN_VERSION "unknown version"

typedef struct {
    Arena *arena;
    Profile traits;     /* in any order, and several may be about the same thing */
    const char *target; /* whose report is being read; or NULL */
    const char *fault;  /* the first key that is absent or of the wrong type */
} Reader;

/* `types` is a set of cJSON's. After a fault this returns NULL, which all of cJSON takes. */
static const cJSON *required(Reader *reader, const cJSON *object, const char *key, int types)
{
    const cJSON *item = json_member(object, key);
    if (item && item->type & types)
        return item;
    reader->fault = reader->fault ? reader->fault : key;
    return NULL;
}

static const char *string_or(Reader *reader, const cJSON *object, const char *key,
                             const char *if_null)
{
    const int types = if_null ? cJSON_String | cJSON_NULL : cJSON_String;
    const char *value = cJSON_GetStringValue(required(reader, object, key, types));
    if (value)
        return value;
    return if_null ? if_null : "";
}

static void add(Reader *reader, TraitKind kind, const char *name, const char *consumer,
                const char *value)
{
    Trait trait = {.kind = kind, .name = name, .consumer = consumer, .value = value};
    trait.target = kind == TRAIT_DRIVER || kind == TRAIT_GPUS ? NULL : reader->target;
    LIST_PUSH(reader->arena, &reader->traits, trait);
}

static const char *describe_driver(Reader *reader, const cJSON *driver)
{
    if (cJSON_IsNull(driver))
        return "none";
    const char *version = string_or(reader, driver, "version", UNKNOWN_VERSION);
    const char *cuda = json_string(driver, "cuda");
    const char *kind = json_string(driver, "kind");
    const char *module = json_string(driver, "kernel_module");
    Text text = text_new(reader->arena);
    text_add(&text, version);
    if (cuda)
        text_format(&text, " (CUDA %s)", cuda);
    if (kind && !str_equal(kind, "host"))
        text_format(&text, ", %s", kind);
    if (!str_equal(module, version))
        text_format(&text, ", kernel module %s", module ? module : "not seen");
    return text.bytes;
}

static const char *describe_gpus(Reader *reader, const cJSON *gpus)
{
    Arena *arena = reader->arena;
    if (cJSON_IsNull(gpus))
        return "unknown";
    StringList all = {0};
    JSON_EACH (item, gpus) {
        const Gpu gpu = {.name = json_string(item, "name"),
                         .capability = version_parse(string_or(reader, item, "capability", ""))};
        LIST_PUSH(arena, &all, gpu_describe(arena, &gpu));
    }
    strings_sort(&all);
    StringList counted = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && str_equal(all.items[first], all.items[end]))
            end++;
        LIST_PUSH(arena, &counted, str_format(arena, "%zu × %s", end - first, all.items[first]));
    }
    return counted.count ? strings_join(arena, &counted, ", ") : "none";
}

/* Builds of one release for different CUDAs can have the same version. */
static const char *describe_consumer(Reader *reader, const cJSON *consumer)
{
    const char *version = string_or(reader, consumer, "version", "present");
    const char *cuda = json_string(json_member(consumer, "built_for"), "cuda");
    const char *build = json_string(consumer, "build");
    if (build && !str_equal(build, "cuda"))
        return str_format(reader->arena, "%s (%s build)", version, build);
    return cuda ? str_format(reader->arena, "%s (CUDA %s)", version, cuda) : version;
}

static void add_consumer(Reader *reader, const cJSON *consumer)
{
    /* A FILE argument is named as it was typed. */
    const char *name = path_name(string_or(reader, consumer, "name", NULL));
    add(reader, TRAIT_CONSUMER, name, "", describe_consumer(reader, consumer));
    const cJSON *loads = required(reader, consumer, "loads", cJSON_Array);
    JSON_EACH (load, loads) {
        const bool is_found = *string_or(reader, load, "path", "");
        add(reader, TRAIT_LIBRARY, string_or(reader, load, "name", NULL), name,
            string_or(reader, load, "version", is_found ? UNKNOWN_VERSION : "not found"));
    }
}

static void add_traits(Reader *reader, const cJSON *report)
{
    const cJSON *driver = required(reader, report, "driver", cJSON_Object | cJSON_NULL);
    add(reader, TRAIT_DRIVER, "", "", describe_driver(reader, driver));
    const cJSON *gpus = required(reader, report, "gpus", cJSON_Array | cJSON_NULL);
    add(reader, TRAIT_GPUS, "", "", describe_gpus(reader, gpus));

    const cJSON *consumers = required(reader, report, "consumers", cJSON_Array);
    const cJSON *findings = required(reader, report, "findings", cJSON_Array);
    JSON_EACH (item, consumers)
        add_consumer(reader, item);
    JSON_EACH (item, findings)
        if (!cJSON_IsTrue(json_member(item, "ignored")))
            add(reader, TRAIT_FINDING, string_or(reader, item, "code", NULL), "",
                string_or(reader, item, "severity", NULL));
}

const char *profile_target(Arena *arena, const cJSON *element)
{
    const char *kind = json_string(json_member(element, "target"), "kind");
    const char *name = json_string(json_member(element, "target"), "name");
    return kind && name ? str_format(arena, "%s %s", kind, name) : NULL;
}

static void enter_target(Reader *reader, const cJSON *element, const char *state)
{
    reader->target = profile_target(reader->arena, element);
    if (!reader->target && !reader->fault)
        reader->fault = "target";
    add(reader, TRAIT_TARGET, "", "", state);
}

static void add_several(Reader *reader, const cJSON *root)
{
    JSON_EACH (report, required(reader, root, "reports", cJSON_Array)) {
        enter_target(reader, report, "checked");
        add_traits(reader, report);
    }
    JSON_EACH (element, json_member(root, "unchecked"))
        enter_target(reader, element, "not checked");
}

int trait_compare(const Trait *left, const Trait *right)
{
    int order = strcmp(left->target ? left->target : "", right->target ? right->target : "");
    order = order ? order : (int)left->kind - (int)right->kind;
    order = order ? order : strcmp(left->name, right->name);
    return order ? order : strcmp(left->consumer, right->consumer);
}

static int compare_subjects(const void *left, const void *right)
{
    return trait_compare(left, right);
}

static int compare_with_values(const void *left, const void *right)
{
    const int order = trait_compare(left, right);
    return order ? order : strverscmp(((const Trait *)left)->value, ((const Trait *)right)->value);
}

/* Traits about the same thing become one, with each of their values once. */
static Profile merged(Arena *arena, const Profile *traits)
{
    Trait *items = traits->items;
    qsort(items, traits->count, sizeof *items, compare_with_values);
    Profile profile = {0};
    for (size_t first = 0, end = 0; first < traits->count; first = end) {
        StringList values = {0};
        for (; end < traits->count && trait_compare(&items[first], &items[end]) == 0; end++)
            if (end == first || !str_equal(items[end].value, items[end - 1].value))
                LIST_PUSH(arena, &values, items[end].value);
        Trait trait = items[first];
        trait.value = strings_join(arena, &values, ", ");
        LIST_PUSH(arena, &profile, trait);
    }
    return profile;
}

const char *profile_read(Arena *arena, const cJSON *report, Profile *profile)
{
    const cJSON *schema = json_member(report, "schema");
    if (!cJSON_IsNumber(schema))
        return "not a report of cudacheck: it has no \"schema\" number";
    /* Additions keep the number, so another one means that known keys have changed. */
    if (schema->valuedouble != JSON_SCHEMA_VERSION)
        return str_format(arena, "schema %g, but this cudacheck reads %d; compare with a newer one",
                          schema->valuedouble, JSON_SCHEMA_VERSION);
    const bool has_several = cJSON_HasObjectItem(report, "reports");
    if (!has_several && !cJSON_HasObjectItem(report, "consumers") &&
        !cJSON_HasObjectItem(report, "findings"))
        return "not the report of a check; make it with cudacheck --json";

    Reader reader = {.arena = arena};
    (has_several ? add_several : add_traits)(&reader, report);
    if (reader.fault)
        return str_format(arena, "a key \"%s\" is missing or has the wrong type", reader.fault);
    if (!reader.traits.count)
        return "it holds no report";
    *profile = merged(arena, &reader.traits);
    return NULL;
}

Profile profile_copy(Arena *arena, const Profile *profile)
{
    Profile copy = {.items = arena_alloc(arena, profile->count * sizeof(Trait)),
                    .count = 0,
                    .capacity = profile->count};
    LIST_EACH (trait, profile)
        LIST_PUSH(arena, &copy,
                  (Trait){.kind = trait->kind,
                          .name = str_copy(arena, trait->name),
                          .consumer = str_copy(arena, trait->consumer),
                          .value = str_copy(arena, trait->value),
                          .target = trait->target ? str_copy(arena, trait->target) : NULL});
    return copy;
}

const char *profile_signature(Arena *arena, const Profile *profile)
{
    Text signature = text_new(arena);
    LIST_EACH (trait, profile) {
        /* The traits of a target follow this one. */
        const char *name = trait->kind == TRAIT_TARGET ? trait->target : trait->name;
        text_format(&signature, "%d %zu:%s%zu:%s%zu:%s", trait->kind, strlen(name), name,
                    strlen(trait->consumer), trait->consumer, strlen(trait->value), trait->value);
    }
    return signature.bytes;
}

const char *profile_value(const Profile *profile, const Trait *trait)
{
    const Trait *found =
        bsearch(trait, profile->items, profile->count, sizeof *trait, compare_subjects);
    return found ? found->value : NULL;
}

const char *trait_kind_name(TraitKind kind)
{
    static const char *const names[] = {
        [TRAIT_DRIVER] = "driver",   [TRAIT_GPUS] = "gpus",       [TRAIT_CONSUMER] = "consumer",
        [TRAIT_LIBRARY] = "library", [TRAIT_FINDING] = "finding", [TRAIT_TARGET] = "target",
    };
    return names[kind];
}
