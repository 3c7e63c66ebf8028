#!/bin/bash
# misuse.sh host|nvcc [macros]: each misuse, or each of the macros, fails to compile with a message that says why.
# shellcheck source=tests/e2e/library/lib.sh
. "$CUCONST_SOURCE/tests/e2e/library/lib.sh"

if [[ $1 == nvcc ]]; then
  compile=("${nvcc[@]}" -c misuse.cu)
else
  compile=("$CXX" "${host_flags[@]}" -fsyntax-only -x c++ misuse.cu)
fi

refused() {
  cat >misuse.cu <<SOURCE
#include <cuconst/$header.hpp>
CUCONST(int, count);
CUCONST(bool, flag);
CUCONST(float[4], taps);
$2
SOURCE
  if "${compile[@]}" >err 2>&1; then fail "this compiled: $2"; fi
  expect_text err "$1"
}

header=declare
refused "cannot be const" 'CUCONST(const float[2], fixed, {1, 2});'
refused "sent as bytes" 'struct Owner { ~Owner() {} }; CUCONST(Owner, owner);'
refused "anonymous namespace" 'namespace { namespace inner { CUCONST(int, hidden); } }'
refused "cannot be const" 'static const int limit = 3; CUCONST_SHARE(limit);'
refused "move it to namespace scope" 'struct Solver { CUCONST(int, member); };'
refused "move it to namespace scope" 'void f() { CUCONST_SHARE(count); }'

[[ ${2:-} != macros ]] || exit 0
header=cuconst
refused "wrong kind for this variable" 'void f() { cuconst::set(count, 48.7); }'
refused "wrong kind for this variable" 'void f(int* p) { cuconst::batch().set(flag, p); }'
[[ $1 == host ]] || exit 0
refused "contiguous range" 'void f(std::vector<double> v) { cuconst::set(taps, v); }'
refused "contiguous range" 'void f(float* p) { auto held = cuconst::hold(taps, p); }'
refused "no matching function" 'void f(double* p) { cuconst::set(taps, p, sizeof *p); }'
refused "sent as bytes" 'struct Own { ~Own(); }; void f(Own& own) { cuconst::get(own); }'
refused "not its address" 'void f() { cuconst::get(&count); }'
refused "target is const" 'void f(const int& target) { cuconst::set(target, 1); }'
refused "wrong kind" 'struct Half { operator float() const; operator int() const; }; void f() { cuconst::set(count, Half()); }'
refused "no CUDA symbol" 'void f(int* p) { cuconst::memcpy_to_symbol(cuconst::ref(count), p, 4); }'
refused "has no type" 'void f() { cuconst::get(cuconst::find("count")); }'
