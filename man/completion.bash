# Bash completion for bindmap. Commands and options come from its --help.
# shellcheck shell=bash

_bindmap_words() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2"); }

_bindmap() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help value i
    COMPREPLY=()

    if ((COMP_CWORD == 1)); then
        help=$("$program" --help 2>/dev/null)
        _bindmap_words "--help --version $(awk '/^  [a-z]+  / {print $1}' <<<"$help")" "$word"
        return
    fi

    # What follows "--" is another program's command line.
    for ((i = 2; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        if declare -F _command_offset >/dev/null; then
            _command_offset $((i + 1))
        else
            compopt -o default 2>/dev/null
        fi
        return
    done

    # Bash splits --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ +-')
    value=$(awk -F '  +' -v option="$previous" '{ n = split($2, name, /,? /) }
        name[n] ~ /^[A-Z]/ && (name[1] == option || name[n - 1] == option) { print name[n] }' <<<"$help")

    # The operand of top is a file.
    [[ ${COMP_WORDS[1]} != top || $word == -* ]] || value=FILE

    case $value in
    '') _bindmap_words "$(awk -F '  +' '{print $2}' <<<"$help" | grep -oE -- '--[a-z-]+')" "$word" ;;
    FILE | MACHINE)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
        ;;
    KIND) _bindmap_words "performance efficiency" "$word" ;;
    MODE) _bindmap_words "off on" "$word" ;;
    POLICY) _bindmap_words "local bind interleave bandwidth" "$word" ;;
    LAUNCHER) _bindmap_words "$(grep -- --emit <<<"$help" | grep -owE 'hydra|intelmpi|openmpi|slurm|cray')" "$word" ;;
    esac
}

complete -F _bindmap bindmap
