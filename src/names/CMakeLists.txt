add_library(cuconst_names STATIC names.cpp)
cuconst_own_target(cuconst_names)
