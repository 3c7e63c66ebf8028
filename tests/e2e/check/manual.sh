#!/usr/bin/env bash
# --help and --version work, and the manual page and both completions know every command and option.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
cli=$CUCONST_SOURCE/src/tool/cli
# shellcheck source=src/tool/cli/completion/cuconst.bash
source "$cli/completion/cuconst.bash"
sed 's/\\-/-/g' "$cli/cuconst.1.in" >page

# offers WORD...: what bash would offer for the last word, in the file offered.
offers() {
  COMP_WORDS=(cuconst "$@")
  COMP_CWORD=$#
  _cuconst
  printf '%s\n' "${COMPREPLY[@]}" >offered
}

expect_status 0 "$CUCONST" --version
grep -qE '^cuconst [0-9]+\.[0-9]+\.[0-9]+$' out || fail "no version in: $(cat out)"
expect_status 0 "$CUCONST" --help
mapfile -t commands < <(sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p' out)
((${#commands[@]} >= 2)) || fail "no commands in: $(cat out)"

for command in "${commands[@]}"; do
  offers ""
  for file in offered page "$cli/completion/_cuconst"; do expect_text "$file" "$command"; done
  expect_status 0 "$CUCONST" "$command" --help
  expect_text out "Example"
  "$CUCONST" help "$command" | cmp - out
  offers "$command" --
  while read -r option; do
    for file in offered page "$cli/completion/_cuconst"; do expect_text "$file" "$option"; done
  done < <(sed -n '/^Options:/,/^$/s/^  \(-.,\)\?\(--[a-z-]*\).*/\2/p' out)
done

"$CUCONST" help | cmp - <("$CUCONST" --help)
# suggests MEANT WORDS...
suggests() { expect_status 2 "$CUCONST" "${@:2}" && expect_text err "did you mean 'cuconst $1'?"; }
suggests check chekc app
suggests check help Check
suggests link-flags link_flags --share gravity
suggests link-flags link
suggests fix fxi
suggests "check page" page
expect_status 2 "$CUCONST" frobnicate
expect_text err "'frobnicate' is not a command; see 'cuconst help'"
expect_status 2 "$CUCONST" help check fix

offers check --format s
[[ $(<offered) == sarif ]] || fail "--format s offers: $(cat offered)"
offers run -- program --
[[ -z $(<offered) ]] || fail "the program's own arguments are completed as ours"
command -v zsh >/dev/null || skip "no zsh"
zsh -n "$cli/completion/_cuconst"
