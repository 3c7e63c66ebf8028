#!/bin/bash
# build.sh WAY RECORD: installs cuconst as a user would, builds the examples outside the checkout, and sees that they
# start. With a GPU it keeps them for run.sh, and writes where they are to the file RECORD.
# shellcheck source=tests/e2e/package/lib.sh
. "$CUCONST_SOURCE/tests/e2e/package/lib.sh"
record=$2
rm -f "$record"
cp -r "$CUCONST_SOURCE/examples" .

build_with_prefix() {
  expect_status 0 cmake -S examples -B build "-DCMAKE_PREFIX_PATH=$1" "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$work/bin"
  expect_status 0 cmake --build build
  [[ ! -x $CUCONST ]] || expect_status 0 "$1/bin/cuconst" link-flags
  [[ ! -x $CUCONST ]] || expect_status 0 "$1/bin/cuconst" check --werror bin/manager
}

install_and_move() {
  expect_status 0 cmake --install "$CUCONST_BUILD" --prefix "$work/first"
  mv first "$1"
}

package() { expect_status 0 cpack --config "$CUCONST_BUILD/CPackConfig.cmake" -G "$1" -B packages; }

case $1 in
find_package)
  install_and_move "moved tree"
  build_with_prefix "$work/moved tree"
  ;;
makefile)
  need make pkg-config
  install_and_move moved
  PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name cuconst.pc)") \
    expect_status 0 make -f examples/Makefile "NVCC='$NVCC'"
  ;;
deb)
  need dpkg-deb dpkg-shlibdeps file
  package DEB
  dpkg-deb --field packages/libcuconst1_*.deb Depends >depends
  expect_text depends libstdc++
  expect_no_text depends elf
  dpkg-deb --contents packages/libcuconst1_*.deb >contents
  expect_text contents libcuconst.so.1
  expect_no_text contents include
  dpkg-deb --field packages/libcuconst-dev_*.deb Depends >depends
  expect_text depends libcuconst1
  for file in packages/*.deb; do dpkg-deb --extract "$file" root; done
  build_with_prefix "$work/root/usr"
  ;;
tarball)
  package TGZ
  mkdir unpacked
  tar -xf packages/*.tar.gz -C unpacked --strip-components 1
  build_with_prefix "$work/unpacked"
  ;;
esac

for program in manager pass_target matrix aligned_struct by_name; do
  CUDA_VISIBLE_DEVICES='' expect_status 1 "bin/$program"
  expect_text out "no GPU"
done
if have_gpu; then
  trap - EXIT
  echo "$work" >"$record"
fi
