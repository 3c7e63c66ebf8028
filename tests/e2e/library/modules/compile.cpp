// usage: compile OPTION... <source >cubin
#include <iostream>
#include <sstream>

#include "nvrtc.hpp"

int main(int count, char** arguments) try {
  std::stringstream source;
  source << std::cin.rdbuf();
  std::cout << compiled(source.str(), {arguments + 1, arguments + count});
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
