#include "base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "base/atomic_file.hpp"
#include "base/error.hpp"

namespace klab {

unique_fd::~unique_fd() {
  if (fd_ >= 0) ::close(fd_);
}

temporary_directory::temporary_directory(const fs::path& parent) {
  auto name = (parent / "klab-XXXXXX").string();
  if (!::mkdtemp(name.data())) throw_system_error("create a directory in " + parent.string());
  path_ = name;
}

temporary_directory::~temporary_directory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void throw_system_error(std::string_view operation) {
  throw machine_error(fmt::format("cannot {}: {}", operation, std::strerror(errno)));
}

unique_fd open_file(const fs::path& path, int flags) {
  unique_fd file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw_system_error("open " + path.string());
  return file;
}

unique_fd create_memory_file(const char* name) {
  constexpr int min_descriptor = 10;
  const unique_fd created(::memfd_create(name, MFD_CLOEXEC));
  unique_fd file(created ? ::fcntl(created.get(), F_DUPFD_CLOEXEC, min_descriptor) : -1);
  if (!file) throw_system_error("create a file in memory");
  return file;
}

std::string read_file(const fs::path& path) {
  const unique_fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string contents;
  std::array<char, 1 << 16> chunk;
  ssize_t count = -1;
  while (file && (count = ::read(file.get(), chunk.data(), chunk.size())) > 0) {
    contents.append(chunk.data(), count);
  }
  if (count < 0) throw input_error(fmt::format("{}: {}", path.string(), std::strerror(errno)));
  return contents;
}

std::vector<std::string> read_lines(const fs::path& path, std::int64_t first_line,
                                    std::int64_t last_line) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return {};
  std::vector<std::string> lines;
  std::ifstream stream(path);
  std::string line;
  for (std::int64_t number = 1; number <= last_line && std::getline(stream, line); ++number) {
    if (number == 1 && line.starts_with(byte_order_mark)) line.erase(0, byte_order_mark.size());
    if (line.ends_with('\r')) line.pop_back();
    if (number >= first_line) lines.push_back(line);
  }
  return lines;
}

void write_all(int fd, std::string_view bytes, std::string_view destination) {
  while (!bytes.empty()) {
    const auto count = ::write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_system_error(fmt::format("write {}", destination));
    if (count > 0) bytes.remove_prefix(count);
  }
}

void replace_file(const fs::path& path, std::string_view contents, durability required) {
  const atomic_file file(path, fmt::format(".klab-{:08x}.part", std::random_device()()));
  file.write(contents);
  file.commit(required);
}

std::vector<fs::path> glob(const fs::path& directory, const std::string& pattern) {
  std::string escaped;
  for (const char c : directory.string()) {
    if (std::strchr("*?[\\", c)) escaped += '\\';
    escaped += c;
  }
  glob_t matches{};
  ::glob((fs::path(escaped) / pattern).c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<fs::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  std::ranges::sort(paths);
  return paths;
}

std::string get_file_identity(const fs::path& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return {};
  return fmt::format("{} {} {} {}.{}", path.string(), file.st_ino, file.st_size,
                     file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
}

fs::path get_executable_path() { return fs::read_symlink("/proc/self/exe"); }

}  // namespace klab
