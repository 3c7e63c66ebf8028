add_library(cuconst_check STATIC
  device_facts.cpp
  examine.cpp
  fix.cpp
  gather.cpp
  ignore.cpp
  print_json.cpp
  print_list.cpp
  print_text.cpp
  program_files.cpp
  rules.cpp
  split_rule.cpp
  unit.cpp
  wording.cpp)
cuconst_own_target(cuconst_check)
target_compile_definitions(cuconst_check PRIVATE CUCONST_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuconst_check PUBLIC cuconst_binary cuconst_names PRIVATE cuconst_dependency::json)
