#!/bin/bash
# compiles_alone.sh FLAGS_FILE FOLDER...: each source and header compiles by itself. The build joins files into
# units, in which one file can lean on another's includes unnoticed. FLAGS_FILE has one compiler flag a line.
# The two files for other platforms need other headers, so scripts/lint reads those.
# shellcheck source=tests/e2e/lib.sh
source "$CUCONST_SOURCE/tests/e2e/lib.sh"
mapfile -t flags < <(grep -vx -e '' -e -I -e -D "$1")
shift

count=0
while IFS= read -rd '' file; do
  # A header is included, not compiled, because #pragma once warns in a main file.
  unit=$file
  if [[ $file == *.hpp ]]; then
    unit=header.cpp
    printf '#include "%s"\n' "$file" >$unit
  fi
  "$CXX" -std=c++17 -Wall -Wextra -Werror -fsyntax-only "${flags[@]}" "$unit" || fail "$file does not compile alone"
  count=$((count + 1))
done < <(find "$@" -name '*.[ch]pp' ! -name '*hip.cpp' ! -name windows.cpp -print0)
((count > 0)) || fail "there is no source in $*"
