# Write bindmap(3), with a subsection for each public header. Each declaration is printed first,
# and then the comment that stands above it in the header.

function print_entry() {
    if (code != "")
        printf ".PP\n.EX\n.ft B\n%s.ft\n.EE\n", code
    if (code != "" && comment != "")
        printf ".RS\n%s.RE\n", comment
    else if (comment != "")
        printf ".PP\n%s", comment
    code = comment = ""
}

BEGIN { copy_template() }

FNR == 1 {
    print_entry()
    name = FILENAME
    sub(/.*include\//, "", name)
    print ".SS <" name ">"
}

/^\/\*/ { in_comment = 1 }

in_comment {
    in_comment = !sub(/ *(----)? *\*\/$/, "")
    sub(/^(\/\*| \*) *(---- )?/, "")
    if ($0 != "")
        comment = comment literal($0) "\n"
    else if (in_comment)
        comment = comment ".PP\n"
    next
}

/^#define [A-Z_]+ / || /^[^#]/ && !/^(extern "C" \{|\})$/ {
    code = code literal($0) "\n"
    next
}

{ print_entry() }

END { copy_template() }
