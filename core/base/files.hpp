#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace klab {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class unique_fd {
 public:
  explicit unique_fd(int fd = -1) : fd_(fd) {}
  unique_fd(unique_fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  unique_fd& operator=(unique_fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~unique_fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// A new, empty directory that is removed with its contents.
class temporary_directory {
 public:
  explicit temporary_directory(const fs::path& parent = fs::temp_directory_path());
  temporary_directory(const temporary_directory&) = delete;
  temporary_directory& operator=(const temporary_directory&) = delete;
  ~temporary_directory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Throws machine_error: "cannot <operation>: <strerror(errno)>".
[[noreturn]] void throw_system_error(std::string_view operation);

/// open(2) with O_CLOEXEC. Throws machine_error.
unique_fd open_file(const fs::path& path, int flags);

/// An empty file in memory, for a child process. Its descriptor is above those that `process`
/// assigns, which would overwrite it. Throws machine_error.
unique_fd create_memory_file(const char* name);

/// Throws input_error if the file cannot be read.
std::string read_file(const fs::path& path);

/// The lines `first_line` to `last_line`, counted from 1, without a byte order mark or line ends.
/// It returns as many as there are, and none unless `path` is a regular file.
std::vector<std::string> read_lines(const fs::path& path, std::int64_t first_line,
                                    std::int64_t last_line);

/// Throws machine_error, which names `destination`.
void write_all(int fd, std::string_view bytes, std::string_view destination);

enum class durability { survives_kill, survives_power_loss };

/// Readers see the old contents or the new, never a part.
void replace_file(const fs::path& path, std::string_view contents,
                  durability required = durability::survives_power_loss);

/// The paths that match `pattern`, sorted. Wildcards in `directory`, its base, are literal.
std::vector<fs::path> glob(const fs::path& directory, const std::string& pattern);

/// Text that changes whenever the file is written or replaced. Empty if there is no such file.
std::string get_file_identity(const fs::path& path);

/// The running program.
fs::path get_executable_path();

}  // namespace klab
