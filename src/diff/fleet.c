#include "cudacheck/diff/fleet.h"

#include "cudacheck/base/json_read.h"

#include <stdlib.h>
#include <string.h>

bool label_is_task(const char *label)
{
    const char *last_word = strrchr(label, ' '); /* "P1 3" in a heterogeneous job */
    const char *number = last_word ? last_word + 1 : label;
    return *number && !number[strspn(number, "0123456789")];
}

void fleet_add_bad(Fleet *fleet, Source source, const char *problem)
{
    LIST_PUSH(fleet->arena, &fleet->bad,
              (BadReport){.source = source, .problem = str_copy(fleet->arena, problem)});
}

static Group *group_for(Fleet *fleet, Arena *scratch, const Profile *profile)
{
    const char *signature = profile_signature(scratch, profile);
    Group *group = map_get(&fleet->by_signature, signature);
    if (!group) {
        group = ARENA_NEW(fleet->arena, Group);
        group->profile = profile_copy(fleet->arena, profile);
        map_put(fleet->arena, &fleet->by_signature, str_copy(fleet->arena, signature), group);
        LIST_PUSH(fleet->arena, &fleet->groups, group);
    }
    return group;
}

static Member member_of(Arena *arena, const cJSON *report, Source source)
{
    const char *host = json_string(report, "host");
    Member member = {.host = str_is_set(host) ? str_copy(arena, host) : NULL,
                     .name = source.text,
                     .source = source};
    /* pdsh's name for a host is the one that the user typed, and holds inside a container. */
    if (*source.label && !label_is_task(source.label))
        member.name = source.label;
    else if (member.host)
        member.name = member.host;
    return member;
}

/* Returns the new member, or NULL if the report is bad. */
static Member *add_report(Fleet *fleet, Source source, const cJSON *report)
{
    Arena *scratch = arena_create();
    Profile profile = {0};
    Member *member = NULL;
    const char *problem = report ? profile_read(scratch, report, &profile) : "not valid JSON";
    if (problem) {
        fleet_add_bad(fleet, source, problem);
    } else {
        Group *group = group_for(fleet, scratch, &profile);
        LIST_PUSH(fleet->arena, &group->members, member_of(fleet->arena, report, source));
        member = &group->members.items[group->members.count - 1];
        fleet->report_count++;
    }
    arena_destroy(scratch);
    return member;
}

void fleet_add(Fleet *fleet, Source source, const char *json)
{
    cJSON *root = cJSON_ParseWithOpts(json, NULL, true);
    const cJSON *inner = json_member(root, "report"); /* as verify has it */
    if (add_report(fleet, source, cJSON_IsObject(inner) ? inner : root) &&
        fleet->report_count == 1 && json_member(root, "reports"))
        fleet->first_of_several = json_read(fleet->arena, json);
    cJSON_Delete(root);
}

static void take_targets_as_members(Fleet *fleet)
{
    const cJSON *reports = json_member(fleet->first_of_several, "reports");
    Source source = fleet->groups.items[0]->members.items[0].source;
    *fleet = (Fleet){.arena = fleet->arena, .compares_targets = true};
    JSON_EACH (report, reports) {
        const char *target = profile_target(fleet->arena, report);
        source.text = target ? target : source.text;
        source.line++;
        Member *member = add_report(fleet, source, report);
        if (member)
            member->name = source.text;
    }
}

static int compare_sizes(size_t left, size_t right)
{
    return (left > right) - (left < right);
}

/* By label before line, since it is chance which node answers first. */
static int compare_sources(const Source *left, const Source *right)
{
    int order = compare_sizes(left->input, right->input);
    order = order ? order : strverscmp(left->label, right->label);
    return order ? order : compare_sizes(left->line, right->line);
}

static int compare_members(const void *left, const void *right)
{
    return compare_sources(&((const Member *)left)->source, &((const Member *)right)->source);
}

static int compare_bad(const void *left, const void *right)
{
    return compare_sources(&((const BadReport *)left)->source, &((const BadReport *)right)->source);
}

static int compare_groups(const void *left_group, const void *right_group)
{
    const Group *left = *(Group *const *)left_group;
    const Group *right = *(Group *const *)right_group;
    const int order = compare_sizes(right->members.count, left->members.count);
    return order ? order : compare_members(left->members.items, right->members.items);
}

/* One host can be in several groups: yesterday and today, or with a GPU for each task. */
static void name_hosts(Fleet *fleet)
{
    Arena *arena = fleet->arena;
    Map homes = {0}; /* each name's only group, or else the fleet */
    LIST_EACH (group, &fleet->groups) {
        LIST_EACH (member, &(*group)->members) {
            const void *home = map_get(&homes, member->name);
            map_put(arena, &homes, member->name, !home || home == *group ? (void *)*group : fleet);
        }
    }
    Map listed = {0};
    LIST_EACH (group, &fleet->groups) {
        LIST_EACH (member, &(*group)->members) {
            const char *source = member->source.text;
            if (map_get(&homes, member->name) == fleet)
                member->name = str_starts(source, member->name) && *member->source.label
                                   ? source
                                   : str_format(arena, "%s (%s)", member->name, source);
            if (map_get(&listed, member->name) != *group)
                LIST_PUSH(arena, &(*group)->hosts, member->name);
            map_put(arena, &listed, member->name, *group);
        }
    }
}

/* It goes without saying that an absent consumer loads nothing, and an absent target has nothing.
 */
static bool is_comparable(const Trait *trait, const Profile *other)
{
    const Trait target = {
        .kind = TRAIT_TARGET, .name = "", .consumer = "", .target = trait->target};
    const Trait consumer = {
        .kind = TRAIT_CONSUMER, .name = trait->consumer, .consumer = "", .target = trait->target};
    if (trait->target && trait->kind != TRAIT_TARGET &&
        !str_equal(profile_value(other, &target), "checked"))
        return false;
    return trait->kind != TRAIT_LIBRARY || profile_value(other, &consumer);
}

static int compare_contrasts(const void *left, const void *right)
{
    return trait_compare(&((const Contrast *)left)->trait, &((const Contrast *)right)->trait);
}

static void contrast(Arena *arena, Group *group, const Profile *reference)
{
    LIST_EACH (trait, &group->profile) {
        const char *usual = profile_value(reference, trait);
        if (!str_equal(trait->value, usual) && is_comparable(trait, reference))
            LIST_PUSH(arena, &group->contrasts, (Contrast){.trait = *trait, .reference = usual});
    }
    LIST_EACH (trait, reference)
        if (!profile_value(&group->profile, trait) && is_comparable(trait, &group->profile))
            LIST_PUSH(arena, &group->contrasts,
                      (Contrast){
                          .trait = {trait->kind, trait->name, trait->consumer, NULL, trait->target},
                          .reference = trait->value});
    if (group->contrasts.count)
        qsort(group->contrasts.items, group->contrasts.count, sizeof(Contrast), compare_contrasts);
}

void fleet_compare(Fleet *fleet)
{
    if (fleet->first_of_several && fleet->report_count == 1 && !fleet->bad.count)
        take_targets_as_members(fleet);
    if (fleet->bad.count)
        qsort(fleet->bad.items, fleet->bad.count, sizeof(BadReport), compare_bad);
    if (!fleet->groups.count)
        return;
    LIST_EACH (group, &fleet->groups)
        qsort((*group)->members.items, (*group)->members.count, sizeof(Member), compare_members);
    qsort((void *)fleet->groups.items, fleet->groups.count, sizeof(Group *), compare_groups);
    name_hosts(fleet);
    LIST_EACH (group, &fleet->groups)
        contrast(fleet->arena, *group, &fleet->groups.items[0]->profile);
}

FleetVerdict fleet_verdict(const Fleet *fleet)
{
    if (fleet->bad.count)
        return FLEET_INCOMPLETE;
    return fleet->groups.count > 1 ? FLEET_DIFFERS : FLEET_AGREES;
}
