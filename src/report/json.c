#include "cudacheck/report/json.h"

#include "cudacheck/base/path.h"
#include "cudacheck/lists/listed_set.h"
#include "cudacheck/report/json_build.h"
#include "cudacheck/report/names.h"
#include "cudacheck/report/subject_report.h"
#include "cudacheck/system/self.h"

static void add_real_path(Arena *arena, cJSON *parent, const char *key, const char *path)
{
    json_add_string(arena, parent, key, path ? file_real_path(arena, path) : NULL);
}

static void add_driver(Arena *arena, cJSON *root, const Analysis *analysis)
{
    static const char *const kinds[] = {[DRIVER_ORDINARY] = "host",
                                        [DRIVER_STUB] = "stub",
                                        [DRIVER_COMPAT] = "compat",
                                        [DRIVER_WSL] = "wsl"};
    const DriverUse *driver = &analysis->driver;
    if (!driver->copy && !driver->version) {
        json_add_string(arena, root, "driver", NULL);
        return;
    }
    cJSON *object = json_add_object(root, "driver");
    json_add_string(arena, object, "version", driver->version);
    json_add_version(arena, object, "cuda", driver->cuda);
    json_add_string(arena, object, "path", driver->copy ? driver->copy->path : NULL);
    json_add_string(arena, object, "source",
                    analysis->machine.is_declared ? "declared" : "detected");
    json_add_string(arena, object, "kind", driver->copy ? kinds[driver->kind] : NULL);
    json_add_string(arena, object, "kernel_module", analysis->machine.module_version);
}

static void add_gpus(Arena *arena, cJSON *root, const Machine *machine)
{
    if (machine->has_gpu && !machine->gpus.count) {
        json_add_string(arena, root, "gpus", NULL);
        return;
    }
    cJSON *array = json_add_array(root, "gpus");
    LIST_EACH (gpu, &machine->gpus) {
        cJSON *object = json_add_object(array, NULL);
        json_add_string(arena, object, "name", gpu->name);
        json_add_version(arena, object, "capability", gpu->capability);
    }
}

static void add_python(Arena *arena, cJSON *root, const Python *python)
{
    if (!python) {
        json_add_string(arena, root, "python", NULL);
        return;
    }
    cJSON *object = json_add_object(root, "python");
    json_add_string(arena, object, "executable", python->executable);
    json_add_version(arena, object, "version", python->version);
    json_add_string(arena, object, "prefix", python->prefix);
    json_add_string(arena, object, "chosen_as", python->chosen_as);
}

static void add_image(Arena *arena, cJSON *root, const Scenario *scenario)
{
    if (!scenario_is_image(scenario)) {
        json_add_string(arena, root, "image", NULL);
        return;
    }
    const ContainerRuntime *runtime = scenario_runtime(scenario);
    cJSON *object = json_add_object(root, "image");
    json_add_string(arena, object, "root", scenario->image.root);
    json_add_string(arena, object, "variables_from", scenario->image.variables_from);
    json_add_string(arena, object, "runtime", runtime ? runtime->name : NULL);
    json_add_string(arena, object, "assumed_because", runtime ? scenario->image.sign : NULL);
}

static void add_list(Arena *arena, cJSON *root, const ListedSet *list)
{
    if (!list) {
        json_add_string(arena, root, "list", NULL);
        return;
    }
    const Listing *listing = list->listing;
    cJSON *object = json_add_object(root, "list");
    json_add_string(arena, object, "path", listing->path);
    json_add_string(arena, object, "format", listing_format_name(listing->format));
    json_add_number(object, "packages", (double)listing->packages.count);
    json_add_version(arena, object, "python", listing->python);
    json_add_string(arena, object, "processor", listing->processor);
}

/* Only what is in a list has one. */
static void add_line(cJSON *object, int line)
{
    if (line)
        json_add_number(object, "line", line);
}

static void add_library(Arena *arena, cJSON *array, const Analysis *analysis,
                        const LibraryCopy *copy)
{
    cJSON *object = json_add_object(array, NULL);
    json_add_string(arena, object, "name", copy->library->name);
    json_add_string(arena, object, "soname", copy->file->soname);
    json_add_string(arena, object, "path", copy->path);
    json_add_string(arena, object, "version", version_text(arena, copy->version));
    json_add_string(arena, object, "version_source", version_source_name(copy->version_source));
    json_add_version(arena, object, "cuda", copy->cuda);
    json_add_string(arena, object, "origin", origin_name(copy->origin));
    json_add_string(arena, object, "package", copy->package ? copy->package->name : NULL);
    const StringList users = copy_users(arena, analysis, copy);
    json_add_strings(arena, object, "used_by", &users);
    json_add_string(arena, object, "problem",
                    copy->file->defect ? copy->file->defect : copy->probe_problem);
}

static cJSON *inventory(Arena *arena, const Analysis *analysis)
{
    cJSON *root = json_begin(arena);
    json_add_string(arena, root, "host", self_host_name(arena));
    json_add_string(arena, root, "status", status_name(analysis_status(analysis, NULL)));
    add_driver(arena, root, analysis);
    add_gpus(arena, root, &analysis->machine);
    add_python(arena, root, analysis->scenario->python);
    add_list(arena, root, analysis->scenario->list);
    subject_json(arena, root, analysis->scenario->subject);
    add_image(arena, root, analysis->scenario);

    cJSON *toolkits = json_add_array(root, "toolkits");
    LIST_EACH (toolkit, &analysis->facts->toolkits) {
        cJSON *object = json_add_object(toolkits, NULL);
        json_add_string(arena, object, "path", (*toolkit)->path);
        json_add_version(arena, object, "version", (*toolkit)->version);
    }
    cJSON *libraries = json_add_array(root, "libraries");
    LIST_EACH (copy, &analysis->facts->copies)
        add_library(arena, libraries, analysis, *copy);
    return root;
}

static void add_request(Arena *arena, cJSON *object, const LinkRequest *request,
                        const LibraryCopy *copy)
{
    json_add_string(arena, object, "request", path_name(request->name));
    const int line = copy && copy->package ? copy->package->line : 0;
    add_real_path(arena, object, "path", line ? NULL : request->found.path);
    add_line(object, line);
    json_add_string(arena, object, "opened_as", line ? NULL : request->found.path);
    json_add_string(arena, object, "version", copy ? version_text(arena, copy->version) : NULL);
    json_add_string(arena, object, "via", line ? NULL : via_name(request->found.via));
    add_real_path(arena, object, "requested_by",
                  request->requester ? request->requester->path : NULL);
}

static cJSON *add_consumer(Arena *arena, cJSON *array, const Analysis *analysis,
                           const Outcome *outcome)
{
    static const char *const builds[] = {[BUILD_CUDA] = "cuda",
                                         [BUILD_CPU] = "cpu",
                                         [BUILD_OTHER_GPU] = "other",
                                         [BUILD_UNKNOWN] = NULL};
    const Consumer *consumer = outcome->consumer;
    cJSON *object = json_add_object(array, NULL);
    json_add_string(arena, object, "name", consumer->name);
    json_add_string(arena, object, "version", consumer->version);
    json_add_string(arena, object, "status", status_name(analysis_status(analysis, consumer)));
    const ListedSet *list = analysis->scenario->list;
    add_real_path(arena, object, "path", list ? list->listing->path : consumer->path);
    add_line(object, consumer->package ? consumer->package->line : 0);
    json_add_string(arena, object, "build", builds[consumer->build]);

    cJSON *built_for = json_add_object(object, "built_for");
    json_add_version(arena, built_for, "cuda", consumer->cuda);
    json_add_version(arena, built_for, "cudnn", consumer->cudnn);
    json_add_string(arena, built_for, "source", consumer->built_for_source);

    cJSON *loads = json_add_array(object, "loads");
    LIST_EACH (load, &outcome->loads) {
        cJSON *entry = json_add_object(loads, NULL);
        json_add_string(arena, entry, "name", (*load)->library->name);
        add_request(arena, entry, (*load)->request, (*load)->copy);
        json_add_string(arena, entry, "when", (*load)->when == WHEN_START ? "start" : "use");
        json_add_bool(entry, "optional", (*load)->is_optional);
    }
    return object;
}

static void add_fix(Arena *arena, cJSON *array, const Fix *fix)
{
    cJSON *object = json_add_object(array, NULL);
    json_add_string(arena, object, "summary", fix->summary);
    json_add_string(arena, object, "command", fix->command);
    cJSON *variables = json_add_object(object, "env");
    LIST_EACH (change, &fix->variables)
        json_add_string(arena, variables, change->name, change->value);
    json_add_bool(object, "checked", fix->is_checked);
    json_add_string(arena, object, "keep_in", fix->keep_in);
    json_add_string(arena, object, "recipe", fix->recipe);
}

void json_add_finding(Arena *arena, cJSON *array, const Finding *finding)
{
    cJSON *object = json_add_object(array, NULL);
    json_add_string(arena, object, "code", code_name(finding->code));
    json_add_string(arena, object, "severity", severity_name(finding->severity));
    json_add_strings(arena, object, "consumers", &finding->consumers);
    add_line(object, finding->line);
    json_add_string(arena, object, "summary", finding->summary);
    cJSON *evidence = json_add_array(object, "evidence");
    LIST_EACH (item, &finding->evidence) {
        cJSON *entry = json_add_object(evidence, NULL);
        json_add_string(arena, entry, "role", evidence_role_name(item->role));
        add_real_path(arena, entry, "path", item->line ? finding->file : item->path);
        add_line(entry, item->line);
        json_add_version(arena, entry, "version", item->version);
        json_add_string(arena, entry, "detail", item->detail);
    }
    json_add_string(arena, object, "symptom", finding->symptom);
    json_add_bool(object, "ignored", finding->is_ignored);
    cJSON *fixes = json_add_array(object, "fixes");
    LIST_EACH (fix, &finding->fixes)
        add_fix(arena, fixes, fix);
}

void json_add_plan(Arena *arena, cJSON *root, const Plan *plan)
{
    if (!plan->steps.count) {
        json_add_string(arena, root, "plan", NULL);
        return;
    }
    cJSON *object = json_add_object(root, "plan");
    cJSON *steps = json_add_array(object, "steps");
    LIST_EACH (step, &plan->steps)
        add_fix(arena, steps, step);
    const StringList codes = findings_code_names(arena, &plan->remaining);
    json_add_strings(arena, object, "remaining", &codes);
}

static void add_step(Arena *arena, cJSON *array, const SearchStep *step)
{
    cJSON *object = json_add_object(array, NULL);
    json_add_string(arena, object, "via", via_name(step->via));
    json_add_string(arena, object, "folder", step->folder);
    add_real_path(arena, object, "path", step->path);
    json_add_string(arena, object, "result", step_result_name(step));
}

const char *json_report(Arena *arena, const Analysis *analysis)
{
    cJSON *root = inventory(arena, analysis);
    cJSON *consumers = json_add_array(root, "consumers");
    LIST_EACH (outcome, &analysis->outcomes)
        add_consumer(arena, consumers, analysis, *outcome);
    cJSON *findings = json_add_array(root, "findings");
    LIST_EACH (finding, &analysis->findings)
        json_add_finding(arena, findings, *finding);
    json_add_plan(arena, root, &analysis->plan);
    return json_finish(arena, root);
}

static void add_ranges(Arena *arena, cJSON *parent, const char *key, const DriverRangeList *ranges)
{
    cJSON *array = json_add_array(parent, key);
    LIST_EACH (range, ranges) {
        cJSON *object = json_add_object(array, NULL);
        json_add_string(arena, object, "from", range->from);
        json_add_string(arena, object, "below", range->below);
    }
}

static void add_requires(Arena *arena, cJSON *parent, const MachineRange *range)
{
    cJSON *object = json_add_object(parent, "requires");
    json_add_string(arena, object, "driver", range->driver);
    json_add_strings(arena, object, "driver_set_by", &range->set_by);
    cJSON *supported = range->gpus.count ? json_add_array(object, "gpus") : NULL;
    if (!supported)
        json_add_string(arena, object, "gpus", NULL);
    cJSON *details = json_add_array(object, "by_gpu");
    LIST_EACH (support, &range->gpus) {
        if (support->is_supported)
            json_add_string(arena, supported, NULL, support->family->capability);
        cJSON *entry = json_add_object(details, NULL);
        json_add_string(arena, entry, "capability", support->family->capability);
        json_add_string(arena, entry, "family", support->family->family);
        json_add_string(arena, entry, "driver", support->driver);
        json_add_strings(arena, entry, "set_by", &support->set_by);
        add_ranges(arena, entry, "drivers", &support->drivers);
        if (support->family->geforce)
            add_ranges(arena, entry, "geforce_drivers", &support->geforce_drivers);
        else
            json_add_string(arena, entry, "geforce_drivers", NULL);
    }
}

const char *json_requires(Arena *arena, const Requires *found)
{
    Analysis analysis = found->analysis;
    analysis.machine.gpus = (GpuList){0};
    cJSON *root = inventory(arena, &analysis);
    add_requires(arena, root, &found->all);
    cJSON *consumers = json_add_array(root, "consumers");
    for (size_t i = 0; i < analysis.outcomes.count; i++)
        add_requires(arena, add_consumer(arena, consumers, &analysis, analysis.outcomes.items[i]),
                     &found->consumers.items[i]);
    cJSON *findings = json_add_array(root, "findings");
    LIST_EACH (finding, &analysis.findings)
        json_add_finding(arena, findings, *finding);
    return json_finish(arena, root);
}

const char *json_list(Arena *arena, const Analysis *analysis)
{
    return json_finish(arena, inventory(arena, analysis));
}

const char *json_why(Arena *arena, const Analysis *analysis, const SearchList *searches)
{
    cJSON *root = inventory(arena, analysis);
    cJSON *array = json_add_array(root, "searches");
    LIST_EACH (search, searches) {
        cJSON *object = json_add_object(array, NULL);
        json_add_string(arena, object, "consumer", search->consumer->name);
        add_request(arena, object, search->request, search->copy);
        cJSON *tried = json_add_array(object, "tried");
        LIST_EACH (step, &request_deciding(search->request)->trail)
            add_step(arena, tried, step);
        cJSON *hides = json_add_array(object, "hides");
        LIST_EACH (hidden, &search->hidden)
            add_step(arena, hides, &hidden->step);
    }
    return json_finish(arena, root);
}
