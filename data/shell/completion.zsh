#compdef tilescope tilescope-cli tilescope-probe
# Commands and flags come from --help, so that they are never out of date.
local -a ask lines offers
ask=($words[1])
[[ $service == *-cli || $words[2] == (record|run|time) ]] && ((CURRENT > 2)) && ask+=($words[2])
lines=(${(f)"$($ask --help 2>/dev/null)"})
if [[ $PREFIX == -* ]]; then
  offers=(${(f)"$(print -l $lines | sed -nE 's/^  (-., )?(--[a-z-]+)[^ ]* +/\2:/p')"})
  _describe flag offers
elif ((CURRENT == 2)) && [[ $service != tilescope ]]; then
  offers=(${(f)"$(print -l $lines | sed -nE 's/^  ([a-z]+)  +/\1:/p')"})
  _describe command offers
else
  _files
fi
