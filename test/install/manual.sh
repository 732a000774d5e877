#!/bin/bash
# The man pages and the completion cover every command, option, variable and function.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$scratch" || exit
need_program groff || done_testing

for section in 1 3; do
    run groff -man -ww -Tascii -P-cbou "$builddir/man/bindmap.$section"
    is "bindmap($section) formats with no warning" "$status$err" 0
    echo "$out" >page$section
done

# lacks PAGE: print the words of standard input that it does not have.
lacks() { grep . | something | sort -u | while read -r word; do grep -qwF -- "$word" "$1" || echo "$word"; done; }

is "bindmap(3) has every public name" \
    "$(grep -rohE '\b(bindmap|BINDMAP)_\w+' "$srcdir/include" --include='*.h' | grep -v '_H$' | lacks page3)" ""
# A name that ends in an underscore is a prefix of variables between our own processes.
is "bindmap(1) has every variable" \
    "$(grep -rohP '"\KBINDMAP_[A-Z_]*[A-Z](?=")' "$srcdir/src" | lacks page1)" ""

# shellcheck source=man/completion.bash
. "$srcdir/man/completion.bash"
offers() {
    COMP_WORDS=("$bindmap" "$@") COMP_CWORD=$#
    _bindmap "$bindmap" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

commands="show check plan order run explain bench tune"
is "completes commands" "$(offers '')" "--help --version $commands"
for command in $commands; do
    options=$("$bindmap" "$command" --help | grep -oP '^ +(-\w, )?\K--[a-z-]+')
    is "completes the options of $command" "$(offers "$command" --)" "$(xargs <<<"$options")"
    awk -v name="$command" '/^(   )?[A-Za-z]/ { inside = $1 == name } inside' page1 >section
    is "bindmap(1) has the options of $command" "$(lacks section <<<"$options")" ""
done

touch 'my report.json'
is "completes a file" "$(offers show --from my)" "my report.json"
is "completes a file after a short option" "$(offers tune -o my)" "my report.json"
is "completes a launcher" "$(offers plan --emit = s)" slurm
is "completes a memory policy" "$(offers plan --memory b)" "bind bandwidth"
is "completes an option after a flag" "$(offers check --strict --js)" --json
is "offers nothing for a number" "$(offers plan -n '')" ""
is "offers no option of ours to the program" "$(offers run -- ./app --)" ""
done_testing
