#include "cudacheck/verify/comparison.h"

#include "cudacheck/base/path.h"
#include "cudacheck/model/load_plan.h"

#include <string.h>

/* A real step, and what the model makes of it. */
typedef struct {
    const Step *step;
    Verification *verification;
    Outcome *outcome;
    StringList predicted; /* NVIDIA's files that it adds */
} Turn;

typedef struct {
    Arena *arena;
    LIST(Turn) turns;
    StringList settled;        /* the files that have a row */
    bool has_unmodelled_loads; /* something unmodelled has loaded libraries, which later loads may
                                  reuse */
} Comparison;

static bool has_file(const StringList *paths, const char *path)
{
    LIST_EACH (other, paths)
        if (str_equal(path, *other) ||
            (str_equal(path_name(path), path_name(*other)) && file_is_same(path, *other)))
            return true;
    return false;
}

static StringList files_from(Arena *arena, const LinkMap *map, size_t position)
{
    StringList paths = {0};
    for (; position < map->objects.count; position++) {
        const char *path = map->objects.items[position]->path;
        if (nvidia_library_of_file(path))
            strings_add(arena, &paths, file_real_path(arena, path));
    }
    return paths;
}

/* A step that was skipped must leave the model as it left the real process. */
static void play_use(Comparison *comparison, Process *process, Turn *turn)
{
    Process fork = process_fork(process);
    Process *user = turn->step->was_skipped ? &fork : process;
    const size_t known = process->map.objects.count;
    LIST_EACH (earlier, &comparison->turns)
        if (earlier->verification == turn->verification)
            turn->outcome = earlier->outcome;
    if (turn->outcome)
        load_plan_use(user, turn->outcome);
    turn->predicted = files_from(comparison->arena, &user->map, known);
}

static void play(Comparison *comparison, Process *process, Turn turn)
{
    if (turn.step->stage == STAGE_IMPORT) {
        const size_t known = comparison->turns.count ? process->map.objects.count : 0;
        turn.outcome = load_plan_import(process, turn.verification->consumer);
        turn.predicted = files_from(comparison->arena, &process->map, known);
    } else if (turn.step->stage == STAGE_USE) {
        play_use(comparison, process, &turn);
    }
    LIST_PUSH(comparison->arena, &comparison->turns, turn);
}

/* Imports are held to their order. Uses are not, as forcing one also forces the cuDNN and NVRTC
 * that another has brought. */
static bool is_due(const Turn *other, const Turn *turn)
{
    return other <= turn || (turn->step->stage != STAGE_IMPORT);
}

static bool is_mapped_by(const Comparison *comparison, const Turn *turn, const char *path)
{
    LIST_EACH (other, &comparison->turns)
        if (is_due(other, turn) && has_file(&other->step->files, path))
            return true;
    return false;
}

static const Turn *predictor_of(const Comparison *comparison, const char *path)
{
    LIST_EACH (turn, &comparison->turns)
        if (!turn->step->was_skipped && has_file(&turn->predicted, path))
            return turn;
    return NULL;
}

/* An unpredicted copy of the same library that the consumer has mapped by then, or NULL. */
static const char *find_substitute(const Comparison *comparison, const Turn *turn, const char *path)
{
    const NvidiaLibrary *library = nvidia_library_of_file(path);
    LIST_EACH (other, &comparison->turns) {
        if (!library || other->verification != turn->verification || !is_due(other, turn))
            continue;
        LIST_EACH (mapped, &other->step->files)
            if (nvidia_library_of_file(*mapped) == library && !predictor_of(comparison, *mapped) &&
                !has_file(&comparison->settled, *mapped))
                return *mapped;
    }
    return NULL;
}

static bool is_driver(const char *path)
{
    const NvidiaLibrary *library = nvidia_library_of_file(path);
    return library && library->role == ROLE_DRIVER;
}

/* The model knows all that its import does. An extension may import other packages, and need not
 * load all its modules. */
static bool is_fully_modelled(const Consumer *consumer)
{
    return consumer->build == BUILD_CUDA && !consumer->is_extension && !consumer->backend;
}

static bool has_run_through(const Step *step)
{
    return step->is_finished && !step->failures.count && !step->unforced.count;
}

static void add_row(Comparison *comparison, const Turn *turn, FileCheck row)
{
    Arena *arena = comparison->arena;
    row.stage = turn->step->stage;
    if (row.verdict == VERDICT_DIFFERS && comparison->has_unmodelled_loads)
        row.verdict = VERDICT_UNVERIFIED;
    if (row.mapped)
        LIST_PUSH(arena, &comparison->settled, row.mapped);
    if (row.predicted)
        LIST_PUSH(arena, &comparison->settled, row.predicted);
    LIST_PUSH(arena, &turn->verification->files, row);
}

/* Many libraries open the driver, each when it likes. So only which copy it is can be compared. */
static const char *mapped_driver(const Comparison *comparison, const char *path)
{
    LIST_EACH (turn, &comparison->turns)
        LIST_EACH (mapped, &turn->step->files)
            if (nvidia_library_of_file(*mapped) == nvidia_library_of_file(path))
                return *mapped;
    return NULL;
}

static void check_predicted(Comparison *comparison, const Turn *turn, const char *path)
{
    FileCheck row = {.predicted = path};
    if (is_driver(path))
        row.mapped = mapped_driver(comparison, path);
    else if (is_mapped_by(comparison, turn, path))
        row.mapped = path;
    else
        row.mapped = find_substitute(comparison, turn, path);

    if (!row.mapped && is_driver(path))
        return;
    if (!row.mapped) {
        const bool is_owed =
            has_run_through(turn->step) && is_fully_modelled(turn->verification->consumer);
        row.verdict = is_owed ? VERDICT_DIFFERS : VERDICT_UNVERIFIED;
        row.remark = "was not loaded";
    } else if (!str_equal(row.mapped, path) && !file_is_same(row.mapped, path)) {
        row.verdict = VERDICT_DIFFERS;
        row.remark = "was loaded from another file";
    }
    add_row(comparison, turn, row);
}

/* Returns whether the model has no word on it. */
static bool check_unpredicted(Comparison *comparison, const Turn *turn, const char *path)
{
    const Turn *predictor = predictor_of(comparison, path);
    if (is_driver(path) || (predictor && is_due(predictor, turn)))
        return false;
    FileCheck row = {.mapped = path, .verdict = VERDICT_UNVERIFIED};
    if (!nvidia_library_of_file(path)) {
        row.remark = "is not a library that cudacheck knows";
        if (strstr(path, "/site-packages/nvidia/"))
            add_row(comparison, turn, row);
        return false;
    }
    /* Real work loads whatever the kernels that it picks need. */
    const bool is_covered =
        turn->step->stage != STAGE_COMPUTE && is_fully_modelled(turn->verification->consumer);
    if (is_covered)
        row.verdict = VERDICT_DIFFERS;
    row.predicted = predictor ? path : NULL;
    row.remark = predictor ? "was loaded earlier than predicted" : "was loaded, but not predicted";
    add_row(comparison, turn, row);
    return !is_covered;
}

static void list_untried(const Comparison *comparison, const Turn *turn)
{
    LIST_EACH (path, &turn->predicted)
        if (!is_driver(*path))
            LIST_PUSH(comparison->arena, &turn->verification->files,
                      (FileCheck){.stage = turn->step->stage,
                                  .predicted = *path,
                                  .mapped = NULL,
                                  .verdict = VERDICT_UNVERIFIED,
                                  .remark = "was not tried"});
}

static void compare_files(Comparison *comparison, const Turn *turn)
{
    LIST_EACH (path, &turn->predicted)
        if (!has_file(&comparison->settled, *path))
            check_predicted(comparison, turn, *path);
    bool has_unmodelled = false;
    LIST_EACH (path, &turn->step->files)
        if (!has_file(&comparison->settled, *path) && check_unpredicted(comparison, turn, *path))
            has_unmodelled = true;
    comparison->has_unmodelled_loads = comparison->has_unmodelled_loads || has_unmodelled;
}

static void find_false_alarm(const Comparison *comparison, const Turn *turn)
{
    Verification *verification = turn->verification;
    if (!turn->outcome || !has_run_through(turn->step) || comparison->has_unmodelled_loads ||
        !is_fully_modelled(verification->consumer))
        return;
    const When when = turn->step->stage == STAGE_IMPORT ? WHEN_START : WHEN_USE;
    LIST_EACH (fault, &turn->outcome->faults) {
        if (fault->when == when && fault->problem.is_fatal && !fault->is_partial) {
            LIST_PUSH(comparison->arena, &verification->false_alarms,
                      link_problem_message(comparison->arena, &fault->problem));
            return;
        }
    }
}

void comparison_run(Facts *facts, const Scenario *scenario, const Observation *observation,
                    const VerificationList *verifications)
{
    Comparison comparison = {.arena = facts->arena};
    Process process = process_start(facts, scenario, verifications->items[0]->consumer->program);
    LIST_EACH (step, &observation->steps)
        LIST_EACH (verification, verifications)
            if (str_equal((*verification)->consumer->name, (*step)->consumer))
                play(&comparison, &process, (Turn){.step = *step, .verification = *verification});

    LIST_EACH (turn, &comparison.turns) {
        /* The linker unmaps what a failed import brought, and the model goes on regardless. */
        if (turn->step->stage == STAGE_IMPORT && turn->step->failures.count)
            return;
        if (turn->step->was_skipped) {
            list_untried(&comparison, turn);
            continue;
        }
        compare_files(&comparison, turn);
        find_false_alarm(&comparison, turn);
    }
}
