# shellcheck shell=bash
# Bash completion for cuconst. Where this offers nothing, bash completes file names.

_cuconst() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
  local words="" at
  COMPREPLY=()
  for ((at = 2; at < COMP_CWORD; at++)); do
    [[ ${COMP_WORDS[at]} != -- ]] || return 0
  done
  if ((COMP_CWORD == 1)); then
    words="check fix list run link-flags help --help --prefix --version"
  elif [[ $command == help ]]; then
    words="check fix list run link-flags"
  elif [[ $previous == --format ]]; then
    words="text json"
    [[ $command == list ]] || words+=" sarif"
  elif [[ $previous == --for ]]; then
    words="nvcc g++ clang"
  elif [[ $current == -* ]]; then
    case $command in
      check) words="--format --output --ignore --werror --help" ;;
      fix) words="--apply --share --ignore --help" ;;
      list) words="--format --help" ;;
      run) words="--format --output --ignore --error-exitcode --help" ;;
      link-flags) words="--share --for --help" ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _cuconst cuconst
