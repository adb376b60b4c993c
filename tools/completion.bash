# shellcheck shell=bash disable=SC2207 # zsh has no mapfile
# Completion for bash, and for zsh after `autoload -U bashcompinit && bashcompinit`.
# Commands and options are read from klab's own help; anything else is completed as a file.

_klab() {
  local program=${COMP_WORDS[0]/#\~/$HOME} typed=${COMP_WORDS[COMP_CWORD]} command='' choices='' i
  for ((i = COMP_CWORD - 1; i > 0; i--)); do
    [[ ${COMP_WORDS[i]} == -* ]] || command=${COMP_WORDS[i]}
  done
  if [[ ${COMP_WORDS[COMP_CWORD - 1]} == --device ]]; then
    choices='auto cpu cuda all'
  elif [[ $typed == -* ]]; then
    choices=$("$program" ${command:+"$command"} --help 2>/dev/null |
      sed -nE 's/^ {2,10}(-., *)?(--[a-z-]+).*/\2/p')
  elif [[ -z $command ]]; then
    choices=$("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$typed"))
}

complete -o default -F _klab klab
