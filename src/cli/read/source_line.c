/* Looks addresses up with addr2line of binutils. The reader does that, and not the watchers, so
 * that thousands of nodes do not each load a program's debug information. */
#include "cli/read/source_line.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/dictionary.h"
#include "watch/groups.h"

/* One look-up in a large program can take seconds, and `top` reads the parts again and again. So
 * each place is looked up once, and at most this many in a process. */
#define MAX_LOOKUPS 256

struct place {
    char text[256];
};

/* Set function and line to what addr2line prints. Each is "" or starts with "?" if unknown. */
static void run_addr2line(char *file, uint64_t address, struct place *function, struct place *line)
{
    char hex[32];
    int ends[2];
    pid_t child;
    posix_spawn_file_actions_t actions;
    snprintf(hex, sizeof hex, "%" PRIx64, address);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    /* With this one variable, addr2line asks no debuginfod server, and loads no preload. */
    int error = posix_spawnp(&child, "addr2line", &actions, NULL,
                             (char *[]){"addr2line", "-fCs", "-e", file, hex, NULL},
                             (char *[]){"LC_ALL=C", NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *in = fdopen(ends[0], "r");
    if (in && fscanf(in, "%255[^\n]%*[^\n]", function->text) == 1)
        (void) !fscanf(in, " %255[^\n]", line->text);
    if (in)
        fclose(in);
    if (!error)
        waitpid(child, NULL, 0);
}

/* In a stripped file, addr2line names the exported function before the address, however far away
 * that is. */
static bool has_symbol_table(int file, const Elf64_Ehdr *header)
{
    Elf64_Shdr section = {0};
    for (size_t i = 0; i < header->e_shnum && section.sh_type != SHT_SYMTAB; i++)
        if (pread(file, &section, sizeof section, (off_t) (header->e_shoff + i * sizeof section)) <=
            0)
            break;
    return section.sh_type == SHT_SYMTAB;
}

static void look_up(const struct cli_code_address *caller, int64_t started, struct place *place)
{
    static int lookups;
    struct stat about;
    Elf64_Ehdr header;
    struct place function = {""}, line = {""};
    int file = open(caller->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_same = fstat(file, &about) == 0 && S_ISREG(about.st_mode) &&
                   about.st_mtime <= started && read(file, &header, sizeof header) == sizeof header;
    bool has_symbols = is_same && has_symbol_table(file, &header);
    close(file);
    /* The byte before the return address is in the call. */
    uint64_t address =
        caller->address - 1 - (is_same && header.e_type == ET_EXEC ? 0 : caller->base);
    if (is_same && lookups++ < MAX_LOOKUPS)
        run_addr2line(caller->file, address, &function, &line);

    char *colon = strrchr(line.text, ':');
    bool has_function = has_symbols && function.text[0] && function.text[0] != '?';
    if (colon && line.text[0] != '?' && colon[1] >= '1' && colon[1] <= '9') {
        colon[strcspn(colon, " ")] = '\0'; /* drops " (discriminator 1)" */
        *place = line;
        return;
    }
    snprintf(place->text, sizeof place->text, "%.100s+0x%" PRIx64 "%s%.100s%s",
             basename(caller->file), address, has_function ? " (" : "",
             has_function ? function.text : "", has_function ? ")" : "");
}

char *cli_source_line(const struct cli_code_address *caller, int64_t started)
{
    static struct bm_dictionary places;
    uint64_t key = bm_short_id((caller->address - caller->base) ^ (uint64_t) started << 32,
                               caller->file, strlen(caller->file));
    struct place *place = bm_dictionary_get(&places, key, sizeof *place);
    if (place && !place->text[0])
        look_up(caller, started, place);
    return place ? strdup(place->text) : NULL;
}
