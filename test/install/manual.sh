#!/bin/bash
# Test that the manual, the man pages and the shell completion cover every command, option, variable
# and function, and that the manual has no broken links.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/../lib.sh"
cd "$scratch" || exit
need_program groff || done_testing

for section in 1 3; do
    run groff -man -ww -Tascii -P-cbou "$builddir/man/bindmap.$section"
    is "bindmap($section) formats with no warning" "$status$err" 0
    echo "$out" >page$section
done

# lacks FILE: print the words on standard input that FILE does not contain.
lacks() {
    grep . | something | sort -u | while read -r word; do
        grep -qwF -- "$word" "$1" || echo "$word"
    done
}

is "bindmap(3) has every public name" \
    "$(grep -rohE '\b(bindmap|BINDMAP)_\w+' "$srcdir/include" --include='*.h' | grep -v '_H$' |
    lacks page3)" ""
# A name that ends in an underscore is left out: it is a prefix of bindmap's internal variables.
variables=$(grep -rohP '"\KBINDMAP_[A-Z_]*[A-Z](?=")' "$srcdir/src")
is "bindmap(1) has every variable" "$(lacks page1 <<<"$variables")" ""
is "command.md has every variable" "$(lacks "$srcdir/docs/command.md" <<<"$variables")" ""

pages=("$srcdir"/README.md "$srcdir"/docs/*.md)
cat page1 page3 >names
is "the manual names no function or variable that does not exist" \
    "$(grep -ohP '\b(bindmap_[a-z_]+(?<!_)\b(?!_|\.)|BINDMAP_(?!TEST_)[A-Z_]+[A-Z]\b)' \
    "${pages[@]}" |
        grep -v _SOURCES | lacks names)" ""

# List every heading of the manual as a link would name it: PAGE#ANCHOR.
(cd "$srcdir/docs" && grep -H '^#\+ ' -- *.md) |
    sed -E 's/:#+ /#/; s/ /-/g; s/#.*/\L&/; s/[^[:alnum:]_.#-]//g' >anchors
broken_links() {
    local page link
    grep -oP '\]\(\K[^)]+' "${pages[@]}" | something | while IFS=: read -r page link; do
        [[ $link != \#* ]] || link=${page##*/}$link
        [[ -e ${page%/*}/${link%#*} ]] &&
            { [[ $link != *#* ]] || grep -qxF "${link#docs/}" anchors; } ||
            echo "$page: $link"
    done
}
is "every link has its file and heading" "$(broken_links)" ""
is "the README links to every page" \
    "$(cd "$srcdir" && printf '%s\n' docs/*.md | lacks README.md)" ""

# shellcheck source=man/completion.bash
. "$srcdir/man/completion.bash"
# offers WORD...: print the completions for the last word of the command line `bindmap WORD...`.
offers() {
    COMP_WORDS=("$bindmap" "$@") COMP_CWORD=$#
    _bindmap "$bindmap" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

commands="show check top plan order run explain bench tune"
is "completes commands" "$(offers '')" "--help --version $commands"
for command in $commands; do
    options=$("$bindmap" "$command" --help | grep -oP '^ +(-\w, )?\K--[a-z-]+')
    is "completes the options of $command" "$(offers "$command" --)" "$(xargs <<<"$options")"
    awk -v name="$command" '/^(   )?[A-Za-z]/ { inside = $1 == name } inside' page1 >section
    is "bindmap(1) has the options of $command" "$(lacks section <<<"$options")" ""
    is "command.md has the options of $command" \
        "$(grep -v -e --help <<<"$options" | lacks "$srcdir/docs/command.md")" ""
done

touch 'my report.json'
is "completes a file" "$(offers show --from my)" "my report.json"
is "completes a file after a short option" "$(offers tune -o my)" "my report.json"
is "completes the file of top" "$(offers top --all my)" "my report.json"
is "completes a launcher" "$(offers plan --emit = s)" slurm
is "completes a memory policy" "$(offers plan --memory b)" "bind bandwidth"
is "completes an option after a flag" "$(offers check --strict --js)" --json
is "offers nothing for a number" "$(offers plan -n '')" ""
is "offers no bindmap option after the program's name" "$(offers run -- ./app --)" ""
done_testing
