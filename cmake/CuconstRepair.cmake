# cuconst_repair(TARGET [SHARE NAME...])
#
# Links the repair into an executable or a shared library, so that a write to one copy of each named variable
# reaches them all. Call it for every such target that has a copy. It may be called again to add names.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

function(cuconst_repair target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SHARE")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cuconst_repair: put SHARE before the names '${arg_UNPARSED_ARGUMENTS}'")
  elseif(NOT TARGET cuconst::detail_repair)
    message(FATAL_ERROR "cuconst_repair: this cuconst was built without its library, which needs the CUDA toolkit")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "cuconst_repair: there is no target '${target}'")
  endif()
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY)$")
    message(FATAL_ERROR "cuconst_repair: '${target}' is not linked; repair the executable or shared library that uses it")
  endif()

  # The linker is given the names as numbers, eight bytes each, with a zero byte at the end.
  set_property(TARGET ${target} APPEND PROPERTY CUCONST_SHARED_NAMES ${arg_SHARE})
  get_property(names TARGET ${target} PROPERTY CUCONST_SHARED_NAMES)
  list(JOIN names "\n" text)
  string(HEX "${text}" digits)
  string(REGEX MATCHALL "................" words "${digits}0000000000000000")
  list(LENGTH words count)
  get_target_property(room cuconst::detail_repair CUCONST_NAME_WORDS)
  if(count GREATER room)
    message(FATAL_ERROR "cuconst_repair: the names for '${target}' are too long together; use * or CUCONST_SHARE")
  endif()
  set(options "")
  foreach(word IN LISTS words)
    string(REGEX REPLACE "(..)(..)(..)(..)(..)(..)(..)(..)" "\\8\\7\\6\\5\\4\\3\\2\\1" number "${word}")
    list(LENGTH options index)
    list(APPEND options "$<HOST_LINK:LINKER:--defsym=cuconst_share_${index}=0x${number}>")
  endforeach()

  get_property(is_repaired TARGET ${target} PROPERTY CUCONST_NAME_OPTIONS SET)
  set_property(TARGET ${target} PROPERTY CUCONST_NAME_OPTIONS "${options}")
  if(NOT is_repaired)
    target_link_options(${target} PRIVATE "$<GENEX_EVAL:$<TARGET_PROPERTY:${target},CUCONST_NAME_OPTIONS>>")
    # First, so that the runtime comes after it. The property suits both forms of target_link_libraries.
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    set_property(TARGET ${target} PROPERTY LINK_LIBRARIES cuconst::detail_repair ${libraries})
  endif()
endfunction()

cmake_policy(POP)
