# The tests of the cuconst command and of the code behind it.
add_subdirectory(../e2e/check e2e)
add_subdirectory(../fuzz fuzz)
