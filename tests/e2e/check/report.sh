#!/usr/bin/env bash
# The report in each form, the options that change it, and `cuconst list`.
# shellcheck source=tests/e2e/check/lib.sh
source "$CUCONST_SOURCE/tests/e2e/check/lib.sh"
need_nvcc
use_case split-many-modules . "-O2 -g"

expect_status 1 "$CUCONST" check app
expect_text out "world.cuh:3: error: 'gravity' has 3 copies, and kernels read 2 that nothing writes [split]"
expect_text out ">>> written in main.cu:17"
expect_text out ">>> read by fall_kernel in fall.cu, and by glide_kernel in glide.cu"
expect_text out "fix: add CUCONST_SHARE(gravity); after its declaration, include <cuconst/declare.hpp>, and build with"
expect_text out "-I cuconst/include cuconst/cuconst.cpp -optf cuconst/link.flags; or relink with \$(cuconst link-flags --share gravity)"
expect_no_text out $'\033'

expect_status 1 "$CUCONST" check --format sarif --output report.sarif app
[[ ! -s out ]] || fail "--output also printed the report"
mv report.sarif out
expect_json '.version == "2.1.0" and (.runs[0].results | length) == 2'
expect_json '.runs[0].results[1].locations[0].physicalLocation.region.startLine == 3'

expect_status 1 "$CUCONST" check --format json --output - app
expect_json '.summary.errors == 2'
[[ ! -e - ]] || fail "--output - made a file"

check_json --ignore 'g*' app
expect_findings "split error drag"
expect_status 0 "$CUCONST" check --ignore drag --ignore 'gra?ity' app
expect_text out "2 findings ignored"

expect_status 2 "$CUCONST" check --output app app
expect_status 2 "$CUCONST" check --output missing/report app
expect_text err "missing/report: cannot be written"
"$CUCONST" check app >/dev/full 2>err || expect_text err "cannot write the output"

expect_status 0 "$CUCONST" list app
expect_text out "gravity: 3 copies, declared at"
expect_text out "  fall.cu: 4 bytes of __constant__; read by fall_kernel"
expect_text out "  glide.cu: 8 bytes (0%); sm_90 and compute_90"
expect_status 0 "$CUCONST" list --format json app
expect_json '[.variables[] | select(.name == "drag") | .copies[] | [.source, (.writers, .readers | length)]]
  == [["fall.cu", 0, 0], ["glide.cu", 0, 1], ["main.cu", 1, 1]]'

# Without DWARF this program could be three unrelated pairs of statics.
objcopy --only-keep-debug app app.debug
strip app
check_json app
expect_findings "split warning drag" "split warning gravity"
expect_status 0 "$CUCONST" check app
expect_status 1 "$CUCONST" check --werror app

objcopy --add-gnu-debuglink=app.debug app
check_json app
expect_findings "split error drag" "split error gravity"
expect_status 2 "$CUCONST" check app.debug
expect_text err "app.debug: is a separate debug file"

# A debug file from another build is not used.
cuda -o other glide.o fall.o main.o
objcopy --only-keep-debug other app.debug
check_json app
expect_findings "split warning drag" "split warning gravity"
expect_json '.summary.partly_judged == {"unreadable_debug": 1} and (.notes[0] | contains("from another build"))'

ar rc libkernels.a fall.o glide.o
ar rcT libthin.a fall.o glide.o
ar rc libouter.a libkernels.a
ar rcT libthin-outer.a libkernels.a
printf '/* GNU ld script */\nOUTPUT_FORMAT(elf64-x86-64)\nGROUP ( "main.o" AS_NEEDED ( -lkernels ) libscript.so )\n' >libscript.so
ld -r fall.o glide.o main.o -o merged.o
objcopy --compress-debug-sections=zlib main.o
for files in "main.o libkernels.a" "main.o libthin.a" "main.o libouter.a" "main.o libthin-outer.a" libscript.so merged.o; do
  # shellcheck disable=SC2086
  check_json $files
  expect_findings "split error drag" "split error gravity"
done
check_json main.o libkernels.a
expect_json '.findings[0].readers[0].binary == "libkernels.a(glide.o)"'
check_json main.o libthin-outer.a
expect_json '.findings[0].readers[0].binary == "libthin-outer.a(libkernels.a)(glide.o)" and .unjudged == []'

# A file or a member that cannot be judged does not stop the verdict on the others.
cp fall.o arm.o
printf '\xb7' | dd of=arm.o bs=1 seek=18 conv=notrunc status=none
ar rS libkernels.a arm.o
expect_status 1 "$CUCONST" check --format json missing main.o libkernels.a
expect_json '.summary.errors == 2 and .summary.unjudged == 2'
expect_json '.unjudged[1] | startswith("libkernels.a(arm.o): is for another processor (AArch64)")'
expect_status 2 "$CUCONST" check main.o arm.o
expect_text out "cuconst: no verdict"
