# Write bindmap(1), with a subsection for each subcommand that is made from its --help.

function describe(name,    help, line, column) {
    print ".SS " name
    help = command " " name " --help"
    while ((help | getline line) > 0) {
        if (sub(/^Usage: /, "", line)) {
            print "\\fB" literal(line) "\\fR"
        } else if (line == "") {
            print ".PP"
        } else if (line ~ /^ +-/) {
            sub(/^ +/, "", line)
            column = index(line, "  ")
            print ".TP\n\\fB" literal(substr(line, 1, column - 1)) "\\fR"
            line = substr(line, column)
            sub(/^ +/, "", line)
            print literal(line)
        } else if (sub(/^ +/, "", line)) {
            print ".IP\n.EX\n" literal(line) "\n.EE"
        } else if (line != "Options:") {
            print literal(line)
        }
    }
    close(help)
}

BEGIN {
    copy_template()
    while (((command " --help") | getline line) > 0)
        if (line ~ /^  [a-z]+  /) {
            split(line, word)
            describe(word[1])
            found = 1
        }
    copy_template()
    exit !found
}
