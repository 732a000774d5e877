/* The check for OpenMP threads that are pinned on top of one another.
 *
 * An OpenMP runtime knows nothing of other ranks, and pins its first thread to its first place. The
 * check works out each rank's first place from OMP_PLACES, OMP_PROC_BIND and its mask. It reports
 * ranks whose first places start at the same CPU and have too few cores for all of them. It also
 * reports a binding policy or a list of places that keeps all threads of a rank on one place. */
#include <ctype.h>
#include <string.h>

#include "audit/check.h"

struct place {
    int first; /* the OS number of its first CPU, or -1 if it is not known */
    int cpus;  /* how many it has */
};

/* A parser for OMP_PLACES when it is an explicit list, such as "{0:4}:2:4,{8,9},10". */
struct parser {
    const char *at;
    long budget; /* how many more numbers and CPUs to process; at 0 or less, parsing has failed */
    const uint64_t *mask; /* the CPUs that count; NULL for all */
    int words;
};

/* Skip blanks, and consume the character wanted if it comes next. Returns whether it did. */
static bool take(struct parser *parser, char wanted)
{
    parser->at += strspn(parser->at, " \t");
    bool is_there = *parser->at == wanted;
    parser->at += is_there;
    return is_there;
}

/* Consume a number. If there is no valid one, end the parse by setting the budget to 0. */
static long take_number(struct parser *parser)
{
    char *end;
    long number = strtol(parser->at, &end, 10);
    bool is_valid = end > parser->at && number > -BM_MAX_CPUS && number < BM_MAX_CPUS;
    parser->at = end;
    parser->budget = is_valid ? parser->budget - 1 : 0;
    return is_valid ? number : 0;
}

/* Consume an optional ":LENGTH" or ":LENGTH:STRIDE", and return the length. Both default to 1. */
static long take_repeats(struct parser *parser, long *stride)
{
    long length = take(parser, ':') ? take_number(parser) : 1;
    *stride = take(parser, ':') ? take_number(parser) : 1;
    return length;
}

/* Consume one place, such as "3" or "{0:4,8}", with shift added to each CPU number. */
static struct place take_place(struct parser *parser, long shift)
{
    struct place place = {-1, 0};
    bool has_braces = take(parser, '{');
    do {
        long cpu = take_number(parser) + shift, stride = 1;
        long length = has_braces ? take_repeats(parser, &stride) : 1;
        for (; length-- > 0 && parser->budget-- > 0; cpu += stride)
            if (cpu >= 0 && cpu < parser->words * 64L &&
                (!parser->mask || bm_mask_has(parser->mask, parser->words, (int) cpu)) &&
                place.cpus++ == 0)
                place.first = (int) cpu;
    } while (has_braces && parser->budget > 0 && take(parser, ','));
    if (has_braces && !take(parser, '}'))
        parser->budget = 0;
    return place;
}

/* Return the first place of the list that has a CPU in parser->mask, and does not start at the CPU
 * skipped. */
static struct place find_listed(struct parser *parser, int skipped)
{
    do {
        const char *start = parser->at;
        struct place place = take_place(parser, 0);
        long stride, length = take_repeats(parser, &stride);
        const char *end = parser->at;
        for (long i = 1;
             i < length && (place.cpus == 0 || place.first == skipped) && parser->budget > 0; i++) {
            parser->at = start;
            place = take_place(parser, i * stride);
        }
        if (place.cpus > 0 && place.first != skipped && parser->budget > 0)
            return place;
        parser->at = end;
    } while (parser->budget > 0 && take(parser, ','));
    return (struct place){-1, 0};
}

/* Return the first place for an abstract name such as "cores": the group's CPUs in the first object
 * of that level that its mask touches. */
static struct place find_named(const struct bm_node_usage *usage, const struct bm_mask_group *group,
                               const char *name)
{
    static const struct {
        const char *name;
        bindmap_level_t level;
    } names[] = {{"threads", BINDMAP_PU},
                 {"cores", BINDMAP_CORE},
                 {"ll_caches", BINDMAP_L3},
                 {"numa_domains", BINDMAP_NUMA},
                 {"sockets", BINDMAP_PACKAGE}};
    struct place place = {-1, 0};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strncasecmp(name, names[i].name, strlen(names[i].name)) != 0)
            continue;
        for (int cpu = 0; cpu < usage->machine->cpu_count; cpu++) {
            if (place.cpus > 0 &&
                bm_machine_starts_object(usage->machine, cpu, (int) names[i].level))
                break;
            if (bm_mask_group_has(usage, group, cpu) && place.cpus++ == 0)
                place.first = usage->machine->cpu[cpu].os;
        }
    }
    return place;
}

static const char *setting_of(const struct bm_node_usage *usage, int local,
                              enum bm_resource_text which)
{
    const char *text = bm_usage_resources(usage, local)->texts[which];
    return text ? text + strspn(text, " \t") : "";
}

static bool binds_by(const struct bm_node_usage *usage, int local, const char *policy)
{
    return strncasecmp(setting_of(usage, local, BM_TEXT_PROC_BIND), policy, strlen(policy)) == 0;
}

static bool has_list(const struct bm_node_usage *usage, int local)
{
    const char *places = setting_of(usage, local, BM_TEXT_PLACES);
    return *places && !isalpha((unsigned char) *places);
}

/* Return the place to which a rank's first thread is pinned; its field first is -1 if there is none
 * or it is unknown. Runtimes drop listed places that lie outside the rank's mask. If that leaves
 * none, some use the list as it is, and so does this function. */
static struct place first_place(const struct bm_node_usage *usage, int local)
{
    const struct bm_mask_group *group = bm_usage_group(usage, local);
    const char *places = setting_of(usage, local, BM_TEXT_PLACES);
    if (binds_by(usage, local, "false") ||
        (!*places && !*setting_of(usage, local, BM_TEXT_PROC_BIND)))
        return (struct place){-1, 0};
    if (!has_list(usage, local))
        return find_named(usage, group, *places ? places : "threads");
    long budget = 16L * usage->machine->cpu_count;
    struct parser parser = {places, budget, group->mask, usage->machine->mask_words};
    struct place place = find_listed(&parser, -1);
    if (place.cpus > 0 || parser.budget <= 0)
        return place;
    return find_listed(&(struct parser){places, budget, NULL, parser.words}, -1);
}

static int cores_in(const struct bm_node_usage *usage, struct place place)
{
    int width = usage->machine->cpu_count / usage->core_count;
    return (place.cpus + width - 1) / width;
}

/* The ranks whose first place starts at one CPU. */
struct start_cpu {
    int ranks;
    /* In the smallest of those places that is not its rank's whole mask; 0 if there is none. */
    int cores;
};

/* Flag ranks whose first threads are pinned together, and write each rank's first place to places.
 * starts is zeroed, and indexed by the OS number of a CPU. */
static void check_ranks(const struct bm_node_usage *usage, struct place *places,
                        struct start_cpu *starts, struct bm_check_result *result)
{
    for (int local = 0; local < usage->rank_count; local++) {
        struct place place = places[local] = first_place(usage, local);
        if (place.first < 0)
            continue;
        const struct bm_mask_group *group = bm_usage_group(usage, local);
        struct start_cpu *start = &starts[place.first];
        bool is_mask = place.cpus == group->cpu_count &&
                       bm_mask_has(group->mask, usage->machine->mask_words, place.first);
        start->ranks++;
        if (!is_mask && (start->cores == 0 || cores_in(usage, place) < start->cores))
            start->cores = cores_in(usage, place);
    }
    for (int local = 0; local < usage->rank_count; local++) {
        const struct start_cpu *start =
            places[local].first < 0 ? NULL : &starts[places[local].first];
        if (!start || start->cores == 0 || start->ranks <= start->cores ||
            !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(result->message,
                          "OpenMP pins the first threads of %d ranks, such as rank %d, to CPU %d.",
                          start->ranks, usage->ranks[local], places[local].first);
        bm_fix_binding(usage,
                       has_list(usage, local)
                           ? "Unset OMP_PLACES, and give each rank cores of its own"
                           : "Give each rank cores of its own",
                       result->fix);
    }
}

/* Whether OMP_PLACES gives a rank no place but its first, as "{0}" and "cores(1)" do. */
static bool has_one_place(const struct bm_node_usage *usage, int local, struct place first)
{
    const char *places = setting_of(usage, local, BM_TEXT_PLACES), *count = strchr(places, '(');
    if (!has_list(usage, local))
        return count && strtol(count + 1, NULL, 10) == 1;
    const uint64_t *mask = bm_usage_group(usage, local)->mask;
    struct parser parser = {places, 16L * usage->machine->cpu_count, mask,
                            usage->machine->mask_words};
    return bm_mask_has(mask, parser.words, first.first) &&
           find_listed(&parser, first.first).cpus == 0 && parser.budget > 0 && !*parser.at;
}

/* Flag ranks that have all their threads on the place of the first one, although their masks are
 * wider. OMP_PROC_BIND=primary, formerly master, asks for just that. */
static void check_threads(const struct bm_node_usage *usage, const struct place *places,
                          struct bm_check_result *result)
{
    for (int local = 0; local < usage->rank_count; local++) {
        int threads = bm_usage_resources(usage, local)->threads,
            cpus = bm_usage_group(usage, local)->cpu_count;
        struct place place = places[local];
        if (place.first < 0 || place.cpus >= cpus || (threads && threads <= place.cpus))
            continue;
        bool is_primary = binds_by(usage, local, "primary") || binds_by(usage, local, "master");
        bool is_only_place = has_one_place(usage, local, place);
        if (!(is_primary || is_only_place) || !bm_flag_rank(result, local))
            continue;
        bm_write_sentence(result->message,
                          "OpenMP pins all threads of rank %d to the place of CPU %d.",
                          usage->ranks[local], place.first);
        bm_write_sentence(result->fix, "Give each thread a place: export %sOMP_PROC_BIND=close",
                          is_only_place ? "OMP_PLACES=cores " : "");
    }
}

void bm_check_stacking(const struct bm_node_usage *usage, struct bm_check_result *result)
{
    struct place *places = calloc((size_t) usage->rank_count, sizeof *places);
    struct start_cpu *starts = calloc((size_t) usage->machine->mask_words * 64, sizeof *starts);
    result->is_out_of_memory = !places || !starts;
    if (places && starts) {
        check_ranks(usage, places, starts, result);
        check_threads(usage, places, result);
    }
    free(starts);
    free(places);
}
