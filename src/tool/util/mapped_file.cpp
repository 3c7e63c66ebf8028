// Opens and maps a file, and puts each way in which that can fail into words.
#include "tool/util/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <new>

namespace cuconst::tool {

mapped_file::mapped_file(const std::string& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw error(std::string("cannot be opened: ") + std::strerror(errno));
  struct stat status {};
  std::string problem;
  bool lacks_memory = false;
  if (fstat(descriptor, &status) != 0) {
    problem = std::string("cannot be read: ") + std::strerror(errno);
  } else if (S_ISDIR(status.st_mode)) {
    problem = "is a directory";
  } else if (!S_ISREG(status.st_mode)) {
    problem = "is not a regular file";
  } else if (status.st_size == 0) {
    problem = "is empty";
  } else {
    size_ = static_cast<std::size_t>(status.st_size);
    address_ = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    lacks_memory = address_ == MAP_FAILED && errno == ENOMEM;
    if (address_ == MAP_FAILED) problem = std::string("cannot be mapped: ") + std::strerror(errno);
  }
  close(descriptor);
  if (lacks_memory) throw std::bad_alloc();
  if (!problem.empty()) throw error(problem);
}

mapped_file::~mapped_file() { munmap(address_, size_); }

}  // namespace cuconst::tool
