add_library(cuconst_registry OBJECT failure.cpp image.cpp qualified_name.cpp registry.cpp rivals.cpp)
cuconst_library_part(cuconst_registry)
