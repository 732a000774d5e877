#!/bin/bash
# Test `bindmap top` on a terminal, which is a window of tmux with a server of its own.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"
cd "$scratch" || exit
need_program tmux || done_testing

terminal() { tmux -S "$scratch/socket" -f /dev/null "$@"; }
trap 'terminal kill-server; rm -rf "$scratch"' EXIT

# shows NAME REGEX: the screen matches within 30 s.
shows() {
    for _ in {1..300}; do
        out=$(terminal capture-pane -p)
        [[ $out =~ $2 ]] && break
        sleep 0.1
    done
    like "$1" "$out" "$2"
}

# start [OPTION]: run top, and then print its status and whether the terminal's modes are as before.
cat >session <<END
trap : INT
before=\$(stty -g)
"$bindmap" top "\$@" job.json
status=\$?
[[ \$(stty -g) == "\$before" ]] && echo "status \$status, restored"
END
start() { terminal send-keys "clear; bash session $*" Enter; }
save() { edit "$1" base.json >new.json && mv new.json job.json; }

sound_profile 'core:16 pu:1' "$(seq -s: 0 15)" | many_nodes 4 >base.json
terminal new-session -d -x 80 -y 24 bash --norc
start
shows "it waits for the file" "^Waiting for job.json to appear"
save running
shows "it shows the job once the file is there" "^Run: ./app.*0-63 .* computing$"
save 'running | .ranks[].now.call = "MPI_Bcast"'
shows "it refreshes" "0-63 .* MPI_Bcast$"
echo '{' >job.json
shows "it keeps the table while the file is unreadable" "^Trying again: job.json.*0-63 "
save .
shows "it ends with the totals when the job has finished" "Finished after.*CPU TIME.*status 0, restored"

save running
start --all
shows "a long table fits the window" $'^Run: .*\nLines 1-17 of 68\\. [^\n]*$'
terminal send-keys NPage
shows "it scrolls under its headings" $'\nRANKS [^\n]*\nnode1: .*Lines 18-34 of 68'
terminal resize-window -x 40 -y 12
shows "it follows the window's size" $'^Run: .*\nLines 18-22 of 68\\. [^\n]*$'
save 'running | .ranks[1:][] |= waits("MPI_Barrier"; [0])'
shows "the end of a hang's account stays in a small window" $'^Run: .*\nWaiting:.*\nRoot: .*\\.$'
terminal resize-window -x 80 -y 24
terminal send-keys q
shows "q ends it, and the normal screen is back" "^status 0, restored"

start
shows "it starts again" "^Run: "
terminal send-keys C-c
shows "Ctrl-C ends it" "^status 130, restored"
is "the cursor and the wrapping of lines are back" \
    "$(terminal display-message -p '#{cursor_flag} #{wrap_flag} #{alternate_on}')" "1 1 0"
done_testing
