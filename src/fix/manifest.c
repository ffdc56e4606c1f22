#include "cudacheck/fix/manifest.h"

#include "cudacheck/packages/name.h"

typedef struct {
    Arena *arena;
    const Manifest *manifest;
    const char *name;
    Declaration best;
    int best_rank;
} Search;

static const cJSON *table_at(Arena *arena, const cJSON *table, const char *keys)
{
    const StringList path = str_words(arena, keys, ".");
    LIST_EACH (key, &path)
        table = json_member(table, *key);
    return table;
}

static const cJSON *member_named(Arena *arena, const cJSON *table, const char *name)
{
    JSON_EACH (member, table)
        if (member->string && str_equal(package_normal_name(arena, member->string), name))
            return member;
    return NULL;
}

/* Keeps the likeliest declaration. Best is one in an extra or group that the user chose. An
 * environment does not record that, so next is one that allows the installed version, and then one
 * named after its local tag, such as the extra cu128. */
static void consider(Search *search, Declaration found, const Requirement *requirement)
{
    Arena *arena = search->arena;
    const Manifest *manifest = search->manifest;
    const Package *package = package_set_find(manifest->packages, search->name);
    const char *version = package ? package->version : "";
    const char *place = found.extra ? found.extra : found.group;
    const bool is_chosen =
        place && strings_contain(found.extra ? &manifest->extras : &manifest->groups,
                                 package_normal_name(arena, place));
    const int rank = 4 * is_chosen + 2 * requirement_allows(arena, requirement, version) +
                     (place && str_equal(place, str_after(version, "+")));
    if (search->best.is_declared && rank <= search->best_rank)
        return;
    search->best = found;
    search->best.is_declared = true;
    search->best.has_extras = requirement->extras.count > 0;
    search->best.marker = requirement->marker;
    search->best_rank = rank;
}

static void search_array(Search *search, const cJSON *array, Declaration place)
{
    RequirementList applying = {0};
    JSON_EACH (item, array) {
        Requirement requirement;
        if (!cJSON_IsString(item) ||
            !requirement_parse(search->arena, item->valuestring, &requirement) ||
            !str_equal(requirement.name, search->name))
            continue;
        if (package_set_applies(search->manifest->packages, &requirement, ANY_EXTRA))
            LIST_PUSH(search->arena, &applying, requirement);
        else
            LIST_PUSH(search->arena, &place.for_others, item->valuestring);
    }
    LIST_EACH (requirement, &applying)
        consider(search, place, requirement);
}

static void search_poetry(Search *search, const cJSON *owner, const char *group)
{
    if (member_named(search->arena, json_member(owner, "dependencies"), search->name))
        consider(search, (Declaration){.group = group}, &(Requirement){0});
}

Declaration manifest_find(Arena *arena, const Manifest *manifest, const char *name)
{
    Search search = {.arena = arena, .manifest = manifest, .name = name};
    const cJSON *poetry = table_at(arena, manifest->toml, "tool.poetry");
    search_array(&search, table_at(arena, manifest->toml, "project.dependencies"),
                 (Declaration){0});
    search_poetry(&search, poetry, NULL);
    JSON_EACH (extra, table_at(arena, manifest->toml, "project.optional-dependencies"))
        search_array(&search, extra, (Declaration){.extra = extra->string});
    JSON_EACH (group, json_member(manifest->toml, "dependency-groups"))
        search_array(&search, group, (Declaration){.group = group->string});
    search_array(&search, table_at(arena, manifest->toml, "tool.uv.dev-dependencies"),
                 (Declaration){.group = "dev"});
    JSON_EACH (group, json_member(poetry, "group"))
        search_poetry(&search, group, group->string);
    return search.best;
}

bool manifest_has_conditional_source(Arena *arena, const Manifest *manifest, const char *name)
{
    const cJSON *sources =
        member_named(arena, table_at(arena, manifest->toml, "tool.uv.sources"), name);
    const cJSON *first = cJSON_IsArray(sources) ? sources->child : sources;
    return json_member(first, "marker") || json_member(first, "extra") ||
           json_member(first, "group");
}

static bool has_conditional_entry(Arena *arena, const cJSON *owner, const char *name)
{
    const cJSON *entry = member_named(arena, json_member(owner, "dependencies"), name);
    return cJSON_IsArray(entry) || json_member(entry, "markers") ||
           json_member(entry, "platform") ||
           (json_member(entry, "python") && json_member(entry, "version"));
}

bool manifest_is_beyond_poetry_add(Arena *arena, const Manifest *manifest, const char *name)
{
    const cJSON *poetry = table_at(arena, manifest->toml, "tool.poetry");
    bool has_conditions = has_conditional_entry(arena, poetry, name) ||
                          member_named(arena, json_member(poetry, "dev-dependencies"), name);
    JSON_EACH (group, json_member(poetry, "group"))
        has_conditions |= has_conditional_entry(arena, group, name);
    return has_conditions || manifest_find(arena, manifest, name).for_others.count;
}
