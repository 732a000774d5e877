/* Advice in the words of the job's launcher. */
#include <string.h>

#include "audit/text.h"
#include "audit/verdict.h"

static int most_threads(const struct bm_survey *survey)
{
    int most = 0;
    for (int local = 0; local < survey->rank_count; local++)
        if (bm_survey_uses(survey, local)->threads > most)
            most = bm_survey_uses(survey, local)->threads;
    return most;
}

/* What the launchers call the objects to deal ranks out to, or NULL if there is only one. */
static const char *domain_name(const struct bm_survey *survey)
{
    const int32_t *count = survey->machine->count;
    if (count[BINDMAP_NUMA] > 1 && count[BINDMAP_NUMA] >= count[BINDMAP_PACKAGE])
        return "numa";
    return count[BINDMAP_PACKAGE] > 1 ? "socket" : NULL;
}

static int count_domains(const struct bm_survey *survey)
{
    const int32_t *count = survey->machine->count;
    int most =
        count[BINDMAP_NUMA] > count[BINDMAP_PACKAGE] ? count[BINDMAP_NUMA] : count[BINDMAP_PACKAGE];
    return most ? most : 1;
}

/* The launchers' own ways to deal out whole cores are right only on all of an even machine. */
static bool is_plain(const struct bm_survey *survey, int cores)
{
    int domains = count_domains(survey);
    int most_ranks = (survey->rank_count + domains - 1) / domains;
    return !survey->job->stated_rows && bindmap_machine_is_uniform(survey->machine) == 1 &&
           survey->usable_cpus == survey->machine->cpu_count &&
           survey->machine->count[BINDMAP_CORE] > 0 &&
           (long) most_ranks * cores <= survey->core_count / domains;
}

static const struct bm_syntax_words *words_of(const struct bm_survey *survey)
{
    return &bm_syntaxes[survey->job->launcher];
}

/* The option that keeps a fix inside the job's CPUs, unless it would be too long to read. */
static struct bm_words within_words(const struct bm_survey *survey)
{
    const char *within = bm_survey_uses(survey, 0)->texts[BM_TEXT_WITHIN];
    struct bm_words words = {""};
    if (within && !within[strspn(within, "0123456789,-")] &&
        snprintf(words.text, sizeof words.text, " --within %s", within) >= (int) sizeof words.text)
        words.text[0] = '\0';
    return words;
}

void bm_fix_by_place(const struct bm_survey *survey, const char *aim, const char *options,
                     char *fix)
{
    bm_say(fix, "%s: %sbindmap run --place%s%s -- PROGRAM", aim, words_of(survey)->command, options,
           within_words(survey).text);
}

void bm_fix_by_plan(const struct bm_survey *survey, const char *aim, const char *options, char *fix)
{
    const struct bm_syntax_words *words = words_of(survey);
    if (words->takes_plan)
        bm_say(fix, "%s: %s$(bindmap plan -n %d%s%s --emit %s)", aim, words->command,
               survey->rank_count, options, within_words(survey).text, words->name);
    else
        bm_fix_by_place(survey, aim, options, fix);
}

static void fix_by_options(const struct bm_survey *survey, const char *aim, int cores, char *fix)
{
    const char *domain = domain_name(survey);
    if (survey->job->launcher == BM_SYNTAX_HYDRA)
        bm_say(fix, "%s: mpiexec -bind-to core:%d%s%s", aim, cores, domain ? " -map-by " : "",
               domain ? domain : "");
    else if (survey->job->launcher == BM_SYNTAX_OPENMPI)
        bm_say(fix, "%s: mpiexec --bind-to core --map-by %s:PE=%d", aim, domain ? domain : "slot",
               cores);
    else
        bm_say(fix, "%s: srun --cpu-bind=cores --threads-per-core=1 --cpus-per-task=%d", aim,
               cores);
}

static void fix_excess(const struct bm_survey *survey, int threads, char *fix)
{
    int cpus = survey->usable_cpus;
    if (survey->rank_count > cpus)
        bm_say(fix, "Start at most %d rank%s on each node: %s%d", cpus, bm_plural(cpus),
               words_of(survey)->per_node, cpus);
    else
        bm_say(fix,
               "The node has %d CPU%s, too few for %d thread%s in each rank: export "
               "OMP_NUM_THREADS=%d",
               cpus, bm_plural(cpus), threads, bm_plural(threads), cpus / survey->rank_count);
}

int bm_cores_for_each(const struct bm_survey *survey)
{
    int domains = count_domains(survey);
    int cores = survey->usable_cores / domains / ((survey->rank_count + domains - 1) / domains);
    return cores ? cores : 1;
}

void bm_fix_binding(const struct bm_survey *survey, const char *aim, char *fix)
{
    enum bm_syntax launcher = survey->job->launcher;
    const int32_t *count = survey->machine->count;
    int threads = most_threads(survey);
    int least = threads ? threads : 1;
    int cores = threads ? threads : bm_cores_for_each(survey);
    /* The rest of the node is not known, so there may be more to ask for. */
    bool is_part = survey->job->stated_rows || (bm_survey_uses(survey, 0)->granted &&
                                                survey->usable_cpus < survey->machine->cpu_count);
    /* Slurm deals ranks out to sockets, not to NUMA nodes. */
    bool has_options =
        words_of(survey)->takes_plan && is_plain(survey, cores) &&
        (launcher != BM_SYNTAX_SLURM || count[BINDMAP_NUMA] <= count[BINDMAP_PACKAGE]);
    char options[32] = "";
    if (threads)
        snprintf(options, sizeof options, " --threads %d", threads);

    if (is_part && launcher == BM_SYNTAX_SLURM)
        fix_by_options(survey, aim, least, fix);
    else if (!is_part && (long) survey->rank_count * least > survey->usable_cpus)
        fix_excess(survey, least, fix);
    else if (has_options)
        fix_by_options(survey, aim, cores, fix);
    else
        bm_fix_by_plan(survey, aim, options, fix);
}
