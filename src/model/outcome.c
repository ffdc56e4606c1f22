#include "cudacheck/model/outcome.h"

const Outcome *outcomes_find(const OutcomeList *outcomes, const char *name)
{
    LIST_EACH (outcome, outcomes)
        if (str_equal((*outcome)->consumer->name, name))
            return *outcome;
    return NULL;
}

Outcome *outcome_clone(Arena *arena, const Outcome *outcome)
{
    Outcome *copy = ARENA_NEW(arena, Outcome);
    *copy = *outcome;
    LIST_UNSHARE(arena, &copy->loads);
    LIST_UNSHARE(arena, &copy->order_dependent);
    LIST_UNSHARE(arena, &copy->faults);
    LIST_UNSHARE(arena, &copy->requests);
    LIST_UNSHARE(arena, &copy->failed_modules);
    LIST_UNSHARE(arena, &copy->unknowns);
    LIST_EACH (load, &copy->loads) {
        Load *own = ARENA_NEW(arena, Load);
        *own = **load;
        *load = own;
    }
    return copy;
}

void outcome_mark_partial(Outcome *outcome, size_t first)
{
    for (size_t i = first; i < outcome->faults.count; i++)
        outcome->faults.items[i].is_partial = true;
}

const Load *outcome_find(const Outcome *outcome, const char *name)
{
    LIST_EACH (load, &outcome->loads)
        if (!(*load)->is_optional && nvidia_library_is((*load)->library, name))
            return *load;
    return NULL;
}

const Load *outcome_cudnn(const Outcome *outcome)
{
    const char *const names[] = {cudnn_first_part(9)->name, cudnn_first_part(8)->name, "cudnn"};
    ARRAY_EACH (name, names) {
        const Load *load = outcome_find(outcome, *name);
        if (load && load->request->object)
            return load;
    }
    return NULL;
}

Version load_version(const Load *load)
{
    return load && load->copy ? load->copy->version : (Version){0};
}

bool load_is_incidental(const Load *load)
{
    const LinkObject *requester = load->request->requester;
    return load->request->found.via == VIA_PATH ||
           (requester && nvidia_library_of_file(requester->path));
}

bool load_hides(const Load *load, const LibraryCopy *copy)
{
    LIST_EACH (hidden, &load->hidden)
        if (hidden->copy == copy)
            return true;
    return false;
}

const LinkRequest *request_deciding(const LinkRequest *request)
{
    return request->object && request->object->request ? request->object->request : request;
}

HiddenCopyList request_hidden_copies(Facts *facts, const SearchContext *search,
                                     const LinkRequest *request)
{
    HiddenCopyList hidden = {0};
    const SearchTrail steps = search_hidden_copies(search, request);
    LIST_EACH (step, &steps)
        LIST_PUSH(facts->arena, &hidden,
                  (HiddenCopy){.step = *step, .copy = copy_at(facts, step->path)});
    return hidden;
}
