/* The model's side of the comparison: model_driver LINKER < COMMANDS. Fields are split by tabs.
 *
 *     start  FOLDER  PROGRAM  NAME=value...
 *     open   CALLER  MODE     NAME
 *
 * Each command prints a "step" line as real_driver.c does. A start first prints "process", and
 * "ignored" for each preload that is. A "used" line names a rule that came into play. */
#include "cudacheck/base/path.h"
#include "cudacheck/linker/link_map.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const char *const via_names[] = {
    [VIA_LOADED] = "reuse by name",
    [VIA_PATH] = "path",
    [VIA_PRELOAD] = "preload",
    [VIA_RPATH] = "RPATH",
    [VIA_LIBRARY_PATH] = "LD_LIBRARY_PATH",
    [VIA_RUNPATH] = "RUNPATH",
    [VIA_CACHE] = "cache",
    [VIA_DEFAULT] = "default folder",
};

static void print_rules_of(const LinkRequest *request)
{
    const SearchStep *found = &request->found;
    if (request->object)
        printf("used\t%s\n", via_names[found->via]);
    if (request->object && found->via != VIA_LOADED && request->object->request != request)
        puts("used\treuse by inode");
    if (found->via == VIA_RPATH && found->owner != request->requester)
        puts("used\tinherited RPATH");
    LIST_EACH (step, &request->trail) {
        if (step->file && step->file->info.error == ELOOP)
            puts("used\tlist abandoned at a loop");
        if (step->file && step->file->state == ELF_OTHER_CLASS)
            puts("used\tother class passed over");
        if (step->file && step->file->state == ELF_OTHER_MACHINE)
            puts("used\tother machine passed over");
    }
}

static void print_rules(const LinkResult *result)
{
    LIST_EACH (request, &result->requests)
        print_rules_of(*request);
    LIST_EACH (object, &result->tree)
        LIST_EACH (need, &(*object)->needs)
            print_rules_of(*need);
    LIST_EACH (problem, &result->problems)
        if (problem->kind == LINK_SYMBOL_MISSING && !result->failed)
            puts("used\tmissing symbol deferred");
    if (result->failed && result->tree.count > 1)
        puts("used\tfailure midway");
}

static void print_step(const LinkMap *map, const LinkResult *result)
{
    const char *error = NULL;
    LIST_EACH (problem, &result->problems)
        if (problem->is_fatal && !error)
            error = link_problem_message(map->search.linker->arena, problem);
    print_rules(result);
    printf("step\t%s", result->failed ? error : "");
    LIST_EACH (object, &map->objects)
        if ((*object)->request)
            printf("\t%s", (*object)->path);
    printf("\n");
}

static void start(LinkMap *map, Linker *linker, const StringList *fields)
{
    const Variables variables = {{.items = fields->items + 3, .count = fields->count - 3}};
    const LinkResult result = link_map_start(map, &(LinkStart){.linker = linker,
                                                               .working_folder = fields->items[1],
                                                               .program = fields->items[2],
                                                               .variables = &variables});
    puts("process");
    LIST_EACH (problem, &result.problems)
        if (!problem->is_fatal && problem->kind != LINK_SYMBOL_MISSING)
            printf("ignored\t%s\n", problem->request->name);
    print_step(map, &result);
}

static void open_from(LinkMap *map, const char *file_name, const char *mode, const char *name)
{
    const LinkObject *caller = NULL;
    LIST_EACH (object, &map->objects)
        if (str_equal(path_name((*object)->path), file_name))
            caller = *object;
    if (caller)
        puts("used\tdlopen by a library");

    /* What happens to a checkpoint must leave no trace in the original. */
    LinkMap checkpoint = link_map_clone(map);
    link_map_open(&checkpoint, NULL, name, LINK_GLOBAL | LINK_KEEP_FAILED);

    const LinkMode flags =
        (strstr(mode, "lazy") ? LINK_LAZY : LINK_NOW) | (strstr(mode, "global") ? LINK_GLOBAL : 0);
    const LinkResult result = link_map_open(map, caller, name, flags);
    print_step(map, &result);
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    Arena *arena = arena_create();
    ElfStore files = {.arena = arena};
    const Variables variables = variables_of_process(arena);
    Linker *linker = linker_inspect(&files, arguments[1], &variables);

    LinkMap map = {0};
    int status = 0;
    char line[16 * 1024];
    while (!status && fgets(line, sizeof line, stdin)) {
        const StringList fields = str_split(arena, str_until(arena, line, "\n"), "\t");
        if (fields.count >= 3 && str_equal(fields.items[0], "start"))
            start(&map, linker, &fields);
        else if (fields.count == 4 && str_equal(fields.items[0], "open") && map.search.linker)
            open_from(&map, fields.items[1], fields.items[2], fields.items[3]);
        else
            status = 2;
    }
    arena_destroy(arena);
    return status;
}
