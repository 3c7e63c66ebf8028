# The tests of the cuconst command and of the code behind it.
add_subdirectory(../fuzz fuzz)
