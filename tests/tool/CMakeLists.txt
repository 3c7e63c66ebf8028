# The tests of the cuconst command and of the code behind it.
