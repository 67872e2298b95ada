# shellcheck shell=bash
# Completion for assay. The commands, flags and algorithms come from the program's own help.
_assay() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} words=
  if ((COMP_CWORD == 1)); then
    words=$(assay --help | sed -n '/^Subcommands/,$s/^  \([a-z]\+\) .*/\1/p')
  elif [[ $word == -* ]]; then
    words=$(assay "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z-]\+')
  elif [[ $before == --as ]]; then
    words=$(assay plugins -q | sed -n '/^exporters/,$s/^  \([^ ]\+\).*/\1/p')
  elif [[ $before == --kind ]]; then
    words=$(assay plugins -q | sed -n 's/^\([a-z]\+\)s$/\1/p')
  elif [[ $before == plugins ]]; then
    words=$(assay plugins -q | sed -n 's/^  \([^ ]\+\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}
complete -o default -F _assay assay
