#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "compiler/build_groups.hpp"
#include "compiler/build_inputs.hpp"
#include "compiler/cache_directory.hpp"
#include "compiler/compile.hpp"

namespace klab {

/// In a snapshot: the directories of CPATH when it was taken, one on each line.
inline constexpr auto snapshot_include_path_name = "klab-include-path";

/// Libraries and lists of input files, keyed by everything that went into them. Each file is used
/// as it was when this object first read it. Thread-safe.
class build_cache {
 public:
  /// With a `snapshot_root`, builds read the copies under it.
  explicit build_cache(fs::path snapshot_root);
  ~build_cache();

  /// Fixes the version of the sources for a build that starts later.
  void pin_sources(const build_request& request);
  /// Compiles on a cache miss. The library exists as long as this object does.
  build_result get_library(const build_request& request, const std::stop_token& stop);
  /// Compiles the members that the cache lacks in one run, and stores a library for each. If that
  /// fails it stores nothing, so that get_library gives each member its own verdict.
  void build_together(const build_group& group, const std::stop_token& stop);
  /// Runs the preprocessor on a cache miss, but does not compile.
  std::shared_ptr<const build_inputs> get_input_files(build_request request);

  int get_compile_count() const { return compile_count_; }

 private:
  build_request map_to_snapshot(build_request request) const;
  manifest make_manifest(const std::string& identity, const build_request& request,
                         input_files files);
  manifest find_or_scan_inputs(const build_request& request);
  std::optional<build_result> find_library(const std::string& identity,
                                           const build_request& request);
  std::optional<build_result> build_in_place(const std::string& identity,
                                             const build_request& request,
                                             const build_request& original_request,
                                             const std::stop_token& stop);
  build_result build_from_mirror(build_request request, const std::stop_token& stop);
  void store_library(const std::string& identity, const manifest& entry, std::string_view bytes);
  void keep_library(build_result& result, std::string hash);

  fs::path snapshot_root_;
  std::vector<std::string> snapshot_include_path_;
  cache_directory directory_;
  file_versions versions_;
  std::atomic<int> compile_count_ = 0;
  std::mutex hits_mutex_;
  std::map<std::string, build_result> hits_;  ///< of find_library, which a shared build repeats
  std::mutex mutex_;
  /// By the request without its kernels and its macros' values, and then by those values.
  std::multimap<build_request,
                std::pair<named_values<std::string>, std::shared_ptr<const build_inputs>>>
      known_inputs_;
};

}  // namespace klab
