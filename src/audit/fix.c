/* Write the fix of a finding as a command line for the job's launcher. */
#include <string.h>

#include "audit/check.h"
#include "audit/text.h"
#include "place/thread/counts.h"

static int most_threads(const struct bm_node_usage *usage)
{
    int most = 0;
    for (int local = 0; local < usage->rank_count; local++)
        if (bm_usage_resources(usage, local)->threads > most)
            most = bm_usage_resources(usage, local)->threads;
    return most;
}

/* Return the launchers' name for the objects over which ranks should be spread, or NULL if the
 * machine has only one NUMA node and one package. */
static const char *domain_name(const struct bm_node_usage *usage)
{
    const int32_t *count = usage->machine->count;
    if (count[BINDMAP_NUMA] > 1 && count[BINDMAP_NUMA] >= count[BINDMAP_PACKAGE])
        return "numa";
    return count[BINDMAP_PACKAGE] > 1 ? "socket" : NULL;
}

static int count_domains(const struct bm_node_usage *usage)
{
    const int32_t *count = usage->machine->count;
    int most =
        count[BINDMAP_NUMA] > count[BINDMAP_PACKAGE] ? count[BINDMAP_NUMA] : count[BINDMAP_PACKAGE];
    return most ? most : 1;
}

/* Whether the launcher's own options can give each rank this many cores. They work only if the
 * machine is uniform, the job has all of it, and the ranks of each NUMA node or package fit in
 * it. */
static bool suits_launcher_options(const struct bm_node_usage *usage, int cores)
{
    int domains = count_domains(usage);
    int most_ranks = (usage->rank_count + domains - 1) / domains;
    return !usage->job->stated_rows && bindmap_machine_is_uniform(usage->machine) == 1 &&
           usage->usable_cpus == usage->machine->cpu_count &&
           usage->machine->count[BINDMAP_CORE] > 0 &&
           (long) most_ranks * cores <= usage->core_count / domains;
}

static const struct bm_syntax_row *syntax_of(const struct bm_node_usage *usage)
{
    return &bm_syntaxes[usage->job->launcher];
}

/* Return the --within option that keeps a fix inside the job's CPUs. It is empty if the job has all
 * allowed CPUs, or if the list is malformed or too long to read. */
static struct bm_short_text within_option(const struct bm_node_usage *usage)
{
    const char *within = bm_usage_resources(usage, 0)->texts[BM_TEXT_WITHIN];
    struct bm_short_text option = {""};
    if (within && !within[strspn(within, "0123456789,-")] &&
        snprintf(option.text, sizeof option.text, " --within %s", within) >=
            (int) sizeof option.text)
        option.text[0] = '\0';
    return option;
}

void bm_fix_by_place(const struct bm_node_usage *usage, const char *goal, const char *options,
                     char *fix)
{
    bm_write_sentence(fix, "%s: %sbindmap run --place%s%s -- PROGRAM", goal,
                      syntax_of(usage)->command, options, within_option(usage).text);
}

void bm_fix_by_plan(const struct bm_node_usage *usage, const char *goal, const char *options,
                    char *fix)
{
    const struct bm_syntax_row *syntax = syntax_of(usage);
    if (syntax->takes_plan)
        bm_write_sentence(fix, "%s: %s$(bindmap plan -n %d%s%s --emit %s)", goal, syntax->command,
                          usage->rank_count, options, within_option(usage).text, syntax->name);
    else
        bm_fix_by_place(usage, goal, options, fix);
}

/* Suggest the binding options of Hydra, Open MPI or Slurm, for this many cores per rank. */
static void fix_by_options(const struct bm_node_usage *usage, const char *goal, int cores,
                           char *fix)
{
    const char *domain = domain_name(usage);
    if (usage->job->launcher == BM_SYNTAX_HYDRA)
        bm_write_sentence(fix, "%s: mpiexec -bind-to core:%d%s%s", goal, cores,
                          domain ? " -map-by " : "", domain ? domain : "");
    else if (usage->job->launcher == BM_SYNTAX_OPENMPI)
        bm_write_sentence(fix, "%s: mpiexec --bind-to core --map-by %s:PE=%d", goal,
                          domain ? domain : "slot", cores);
    else
        bm_write_sentence(fix, "%s: srun --cpu-bind=cores --threads-per-core=1 --cpus-per-task=%d",
                          goal, cores);
}

static bool any_rank_sets(const struct bm_node_usage *usage, const char *variable)
{
    for (int local = 0; local < usage->rank_count; local++) {
        const char *names = bm_usage_resources(usage, local)->texts[BM_TEXT_THREAD_VARIABLES];
        if (names && strstr(names, variable))
            return true;
    }
    return false;
}

void bm_fix_threads(const struct bm_node_usage *usage, const char *reason, int count, char *fix)
{
    bm_write_sentence(fix, "%s: export", reason);
    for (const char *const *name = bm_thread_variables; *name; name++)
        if (name == bm_thread_variables || any_rank_sets(usage, *name))
            snprintf(fix + strlen(fix), BM_SENTENCE_SIZE - strlen(fix), " %s=%d", *name, count);
}

/* Suggest fewer ranks or fewer threads, for a job that has more of them than the node has CPUs. */
static void fix_excess(const struct bm_node_usage *usage, int threads, char *fix)
{
    int cpus = usage->usable_cpus;
    char reason[96];
    snprintf(reason, sizeof reason, "The node has %d CPU%s, too few for %d thread%s in each rank",
             cpus, bm_plural(cpus), threads, bm_plural(threads));
    if (usage->rank_count > cpus)
        bm_write_sentence(fix, "Start at most %d rank%s on each node: %s%d", cpus, bm_plural(cpus),
                          syntax_of(usage)->per_node, cpus);
    else
        bm_fix_threads(usage, reason, cpus / usage->rank_count, fix);
}

int bm_cores_per_rank(const struct bm_node_usage *usage)
{
    int domains = count_domains(usage);
    int cores = usage->usable_cores / domains / ((usage->rank_count + domains - 1) / domains);
    return cores ? cores : 1;
}

void bm_fix_binding(const struct bm_node_usage *usage, const char *goal, char *fix)
{
    enum bm_syntax launcher = usage->job->launcher;
    const int32_t *count = usage->machine->count;
    int threads = most_threads(usage);
    int least = threads ? threads : 1;
    int cores = threads ? threads : bm_cores_per_rank(usage);
    /* If the job has only part of the node, or the machine is unknown, more CPUs may be available.
     * The fix then does not advise fewer ranks or threads. */
    bool is_part = usage->job->stated_rows || (bm_usage_resources(usage, 0)->granted &&
                                               usage->usable_cpus < usage->machine->cpu_count);
    /* Slurm deals ranks out to sockets, not to NUMA nodes. Intel MPI's domains count hardware
     * threads, not cores, so it gets a plan's masks. */
    bool has_options =
        syntax_of(usage)->takes_plan && launcher != BM_SYNTAX_INTELMPI &&
        suits_launcher_options(usage, cores) &&
        (launcher != BM_SYNTAX_SLURM || count[BINDMAP_NUMA] <= count[BINDMAP_PACKAGE]);
    char options[32] = "";
    if (threads)
        snprintf(options, sizeof options, " --threads %d", threads);

    if (is_part && launcher == BM_SYNTAX_SLURM)
        fix_by_options(usage, goal, least, fix);
    else if (!is_part && (long) usage->rank_count * least > usage->usable_cpus)
        fix_excess(usage, least, fix);
    else if (has_options)
        fix_by_options(usage, goal, cores, fix);
    else
        bm_fix_by_plan(usage, goal, options, fix);
}
