#!/bin/bash
# The program keeps its input, output, arguments, signals and exit status. This needs no GPU.
# shellcheck source=tests/e2e/run/lib.sh
source "$CUCONST_SOURCE/tests/e2e/run/lib.sh"
need_observer
export TMPDIR=$work/tmp
mkdir tmp

# shellcheck disable=SC2016
expect_status 7 "$CUCONST" run -- sh -c 'cat; printf "[%s]" "$@"; echo noise >&2; exit 7' sh 'a b' '' --output '[x,y]' -- <<<in
[[ $(cat out) == $'in\n[a b][][--output][[x,y]][--]' ]] || fail "the output was changed: $(cat out)"
expect_text err noise
expect_text err "not judged: the program never used CUDA"
expect_text err "cuconst: no verdict"
expect_status 0 "$CUCONST" run --error-exitcode 9 printf %s --help
[[ $(cat out) == --help ]] || fail "an argument was taken for an option"

look=(sh -c 'grep -E "^Sig(Blk|Ign)" /proc/self/status; ls /proc/self/fd')
(trap '' HUP && "${look[@]}" >alone && "$CUCONST" run -- "${look[@]}" >watched 2>err)
cmp alone watched || fail "signal settings or descriptors differ"

ulimit -c 0
# shellcheck disable=SC2016
expect_status 139 "$CUCONST" run -- sh -c 'kill -SEGV $$'
expect_text err "no verdict"

# A real-time signal is queued each time that it is sent, so a second delivery would be counted.
"$CXX" -x c++ -o counter - <<'END'
#include <signal.h>
#include <stdio.h>
int main() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, nullptr);
  fclose(fopen("ready", "w"));
  int count = 0;
  while (sigwaitinfo(&all, nullptr) == SIGRTMIN) ++count;
  return count;
}
END
set -m
"$CUCONST" run -- ./counter 2>err &
set +m
tool=$!
until [[ -e ready ]]; do sleep 0.01; done
kill -RTMIN "$tool"
kill -RTMIN -- "-$tool"
kill -RTMAX "$tool"
expect_status 2 wait "$tool"

expect_status 127 "$CUCONST" run -- ./missing
expect_text err "./missing: cannot be run: No such file"
expect_status 126 "$CUCONST" run -- ./alone
expect_status 2 "$CUCONST" run --output missing/report -- touch ran
expect_status 2 "$CUCONST" run --output counter -- ./counter
expect_status 2 "$CUCONST" run --error-exitcode 256 -- touch ran
[[ ! -e ran ]] || fail "the program ran in spite of a wrong option"
expect_status 2 "$CUCONST" run --output /dev/full -- true
expect_text err "no verdict"

CUDA_INJECTION64_PATH=/opt/profiler.so expect_status 0 "$CUCONST" run -- printenv CUDA_INJECTION64_PATH
expect_text out /opt/profiler.so
expect_text err "another profiler or debugger (/opt/profiler.so)"

libraries="moved tree/${CUCONST_LIB_DIR#"$CUCONST_BUILD"/}"
moved="moved tree/${CUCONST#"$CUCONST_BUILD"/}"
install -D "$CUCONST" "$moved"
expect_status 2 "$moved" run -- true
expect_text err "cannot load the observer"
install -D -t "$libraries/cuconst" "$CUCONST_LIB_DIR/cuconst/libcuconst-observer.so"
expect_status 0 "$moved" run -- printenv CUDA_INJECTION64_PATH
expect_text out "$libraries/cuconst/libcuconst-observer.so"

[[ -z $(ls tmp) ]] || fail "a temporary folder was left behind"
