add_library(cuconst_names STATIC grouping.cpp identity.cpp names.cpp)
cuconst_own_target(cuconst_names)
target_include_directories(cuconst_names PUBLIC "${PROJECT_SOURCE_DIR}/include")
