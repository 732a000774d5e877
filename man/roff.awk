# Functions for writing man pages, which help.awk and headers.awk share.

# Print the template up to its @REFERENCE@ line or, the second time, to its end.
function copy_template(    line) {
    while ((getline line <template) > 0 && line != "@REFERENCE@") {
        sub(/@VERSION@/, version, line)
        print line
    }
}

# Escape text so that roff prints it as it is, in characters that can be pasted into a shell.
function literal(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/\^/, "\\(ha", text)
    return "\\&" text
}
