# Commands and flags come from --help, so that they are never out of date.
function __tilescope_offers
    set -l words (commandline -opc)
    set -l ask $words[1]
    string match -qr -- '-cli |-probe (record|run|time)$' "$ask $words[2]"; and set -a ask $words[2]
    if string match -q -- '-*' (commandline -ct)
        $ask --help 2>/dev/null | string replace -rf '^  (?:-., )?(--[a-z-]+)\S* +' '$1\t'
    else if test (count $words) -eq 1
        $ask --help 2>/dev/null | string replace -rf '^  ([a-z]+)  +' '$1\t'
    end
end
complete -c (status basename | string replace .fish '') -a '(__tilescope_offers)'
