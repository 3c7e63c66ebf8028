set(reporting fix.cpp ignore.cpp print_json.cpp print_list.cpp print_text.cpp wording.cpp)
set(judging device_facts.cpp examine.cpp gather.cpp program_files.cpp rules.cpp split_rule.cpp unit.cpp)

add_library(cuconst_check STATIC ${reporting} ${judging})
cuconst_own_target(cuconst_check)
target_compile_definitions(cuconst_check PRIVATE CUCONST_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuconst_check PUBLIC cuconst_binary cuconst_names PRIVATE cuconst_dependency::json)

# Two units, for the same reasons as in src/binary.
set_target_properties(cuconst_check PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_source_files_properties(${reporting} PROPERTIES UNITY_GROUP reporting)
set_source_files_properties(${judging} PROPERTIES UNITY_GROUP judging)
