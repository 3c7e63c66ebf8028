# The library alone, for a project that has cuconst as a Meson subproject. CMake builds everything else.
project('cuconst', 'cpp', meson_version: '>=1.0', default_options: ['cpp_std=c++17'],
  version: run_command('sed', '-nE', 's/^#define CUCONST_VERSION_(MAJOR|MINOR|PATCH) //p', files('include/cuconst/version.hpp'),
    check: true).stdout().strip().replace('\n', '.'))

headers = include_directories('include')
# The user's target chooses the runtime.
toolkit = dependency('cuda').partial_dependency(compile_args: true, includes: true)
library = static_library('cuconst', 'cuconst.cpp', include_directories: headers, dependencies: toolkit, pic: true,
  override_options: ['cpp_std=c++17', 'cpp_eh=default'])

link_flags = import('fs').read('link.flags').replace('-Xlinker ', '-Wl,').split()
cuconst_dep = declare_dependency(include_directories: headers, link_with: library, link_args: link_flags + ['-ldl', '-lpthread'],
  dependencies: toolkit)
meson.override_dependency('cuconst', cuconst_dep)
