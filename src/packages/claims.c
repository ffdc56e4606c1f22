#include "cudacheck/packages/claims.h"

#include "cudacheck/base/json_read.h"
#include "cudacheck/base/path.h"
#include "cudacheck/packages/digest.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_library_name(const char *name)
{
    const char *suffix = str_after(name, ".so.");
    return str_ends(name, ".so") || (suffix && !suffix[strspn(suffix, "0123456789.")]);
}

static void add_claim(Arena *arena, RecordedFileList *claims, RecordedFile claim)
{
    if (!claim.path || !is_library_name(path_name(claim.path)))
        return;
    claim.path = path_join(arena, claim.package->folder, claim.path);
    claim.on_disk = file_info(claim.path);
    LIST_PUSH(arena, claims, claim);
}

/* Rows are path,sha256=DIGEST,size. Few of the thousands are libraries, so only those are split. */
static void read_pip_record(Facts *facts, const Package *package, RecordedFileList *claims)
{
    Arena *arena = facts->arena;
    static const char *const rewriters[] = {"", "conda", "rpm", "debian", "dpkg", "spack"};
    const char *installer = package_installer(arena, package);
    ARRAY_EACH (rewriter, rewriters)
        if (str_equal(installer, *rewriter))
            return;

    const char *record = facts_read_text(facts, path_join(arena, package->record, "RECORD"));
    for (const char *at = record; at && (at = strstr(at, ".so")); at = strchr(at, '\n')) {
        while (at > record && at[-1] != '\n')
            at--;
        const StringList fields = str_split(arena, str_until(arena, at, "\r\n"), ",");
        if (fields.count != 3)
            continue;
        const char *size = fields.items[2];
        add_claim(arena, claims,
                  (RecordedFile){package, fields.items[0],
                                 isdigit((unsigned char)*size) ? strtoll(size, NULL, 10) : -1,
                                 str_after(fields.items[1], "sha256=")});
    }
}

static const char *string_in(Arena *arena, const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(json_member(object, key));
    return value ? str_copy(arena, value) : NULL;
}

static RecordedFile parse_conda_entry(Arena *arena, const Package *package, const char *text)
{
    cJSON *entry = cJSON_Parse(text);
    RecordedFile claim = {package, string_in(arena, entry, "_path"), -1};
    const cJSON *size = json_member(entry, "size_in_bytes");
    const bool is_as_packed = str_equal(string_in(arena, entry, "path_type"), "hardlink") &&
                              !string_in(arena, entry, "prefix_placeholder");
    if (is_as_packed && cJSON_IsNumber(size) && size->valuedouble >= 0 &&
        size->valuedouble < 0x1p62) {
        claim.size = (long long)size->valuedouble;
        claim.digest = string_in(arena, entry, "sha256");
    }
    cJSON_Delete(entry);
    return claim;
}

/* "paths_data" has one flat object for each file, and megabytes of them. */
static void read_conda_record(Facts *facts, const Package *package, RecordedFileList *claims)
{
    Arena *arena = facts->arena;
    const char *entries = str_after(facts_read_text(facts, package->record), "\"paths_data\"");
    for (const char *at = entries; at && (at = strstr(at, ".so")); entries = at) {
        const char *start = memrchr(entries, '{', (size_t)(at - entries));
        at = strchr(at, '}');
        if (!start || !at)
            continue;
        const char *entry = str_slice(arena, start, (size_t)(at + 1 - start));
        add_claim(arena, claims, parse_conda_entry(arena, package, entry));
    }
}

const RecordedFileList *claims_of(Facts *facts, const Package *package)
{
    Arena *arena = facts->arena;
    const char *key = str_format(arena, "claims %s", package->record);
    RecordedFileList *claims = map_get(&facts->memos, key);
    if (!claims) {
        claims = ARENA_NEW(arena, RecordedFileList);
        map_put(arena, &facts->memos, key, claims);
        (package->kind == PACKAGE_CONDA ? read_conda_record : read_pip_record)(facts, package,
                                                                               claims);
    }
    return claims;
}

bool claim_has_other_size(Arena *arena, const RecordedFile *claim)
{
    if (claim->on_disk.kind != FILE_REGULAR || claim->size < 0 ||
        (uint64_t)claim->size == claim->on_disk.size)
        return false;
    const char *folder = file_real_path(arena, path_folder(arena, claim->path));
    return str_equal(file_real_path(arena, claim->path),
                     path_join(arena, folder, path_name(claim->path)));
}

bool claim_has_digest(Facts *facts, const RecordedFile *claim)
{
    Arena *arena = facts->arena;
    const char *key = str_format(arena, "digest %s %s", claim->digest, claim->path);
    bool *matches = map_get(&facts->memos, key);
    if (!matches) {
        matches = ARENA_NEW(arena, bool);
        *matches = digest_matches(arena, claim->path, claim->digest);
        map_put(arena, &facts->memos, key, matches);
    }
    return *matches;
}
