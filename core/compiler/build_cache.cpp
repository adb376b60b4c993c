#include "compiler/build_cache.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <future>

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/strings.hpp"
#include "compiler/trial_build.hpp"
#include "model/cubin.hpp"
#include "model/library_trailer.hpp"

namespace klab {
namespace {

/// When a file's contents or name last changed, by its file system's clock.
std::pair<std::time_t, long> get_change_time(const fs::path& path) {
  struct stat file{};
  ::stat(path.c_str(), &file);
  return {file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

}  // namespace

build_cache::build_cache(fs::path snapshot_root) : snapshot_root_(std::move(snapshot_root)) {
  if (snapshot_root_.empty()) return;
  snapshot_root_ = fs::absolute(snapshot_root_);
  if (const auto file = snapshot_root_ / snapshot_include_path_name; fs::exists(file))
    snapshot_include_path_ = split(read_file(file), '\n');
}

build_cache::~build_cache() {
  if (compile_count_ > 0) directory_.trim();
}

build_request build_cache::map_to_snapshot(build_request request) const {
  if (snapshot_root_.empty()) return request;
  request.include_directories.insert(request.include_directories.end(),
                                     snapshot_include_path_.begin(), snapshot_include_path_.end());
  return relocate(std::move(request), snapshot_root_);
}

void build_cache::pin_sources(const build_request& request) {
  for (const auto& source : request.sources) versions_.pin(source);
}

manifest build_cache::make_manifest(const std::string& identity, const build_request& request,
                                    input_files files) {
  std::vector<std::string> hashes;
  hashes.reserve(files.system.size());
  for (const auto& file : files.system) hashes.push_back(versions_.get_hash(file));
  return {compute_cache_key(identity, request, files, versions_), combine_hashes(hashes),
          std::move(files)};
}

std::optional<build_result> build_cache::find_library(const std::string& identity,
                                                      const build_request& request) {
  if (const std::scoped_lock lock(hits_mutex_); hits_.contains(identity)) return hits_[identity];
  const auto entry = read_manifest(directory_.get_entry_path(identity + ".inputs"));
  if (!entry) return std::nullopt;
  // After a revert, this is the key of an earlier build that read the same files.
  const auto key = compute_cache_key(identity, request, entry->files, versions_);
  const auto library = directory_.get_work_directory() / (key + ".so");
  std::error_code ignored;
  fs::create_hard_link(directory_.get_entry_path(library.filename()), library, ignored);
  if (!fs::exists(library)) return std::nullopt;
  ::utimensat(AT_FDCWD, library.c_str(), nullptr, 0);  // for eviction
  const std::scoped_lock lock(hits_mutex_);
  return hits_[identity] = {.library = library, .hash = key};
}

void build_cache::store_library(const std::string& identity, const manifest& entry,
                                std::string_view bytes) {
  replace_file(directory_.get_entry_path(entry.key + ".so"), bytes);
  write_manifest(directory_.get_entry_path(identity + ".inputs"), entry);
}

void build_cache::keep_library(build_result& result, std::string hash) {
  result.hash = std::move(hash);
  const auto library = directory_.get_work_directory() / (result.hash + ".so");
  fs::rename(std::exchange(result.library, library), library);
}

/// Returns nothing if the compiler may have read other versions than this run's.
std::optional<build_result> build_cache::build_in_place(const std::string& identity,
                                                        const build_request& request,
                                                        const build_request& original_request,
                                                        const std::stop_token& stop) {
  const auto pinned_files = versions_.get_pinned_files();
  if (versions_.has_changed_pins()) return std::nullopt;
  const temporary_directory build_directory(directory_.get_work_directory());
  const auto start_time = get_change_time(build_directory.path());
  // A cubin has no depfile. One scan serves all configurations, so it rarely takes any time.
  std::future<std::shared_ptr<const build_inputs>> scan;
  if (request.prefers_cubin)
    scan = std::async(&build_cache::get_input_files, this, original_request);
  auto result = compile(request, build_directory.path(), stop);
  if (result.status != case_status::pass)
    return versions_.has_changed_pins() ? std::nullopt : std::optional(result);

  const auto entry = make_manifest(identity, request,
                                   scan.valid() && is_cubin(result.library)
                                       ? scan.get()->all_files
                                       : find_input_files(request, build_directory.path(), stop));
  const auto is_older_than_build = [&](const fs::path& file) {
    return pinned_files.contains(file) || get_change_time(file) <= start_time;
  };
  for (const auto& file : entry.files.user) {
    if (!versions_.is_unchanged(file) || !is_older_than_build(file)) return std::nullopt;
  }
  const auto is_old_or_directory = [&](const fs::path& file) {
    return is_older_than_build(file) || fs::is_directory(file);
  };
  const bool is_cacheable =
      entry.files.is_complete &&
      std::ranges::all_of(find_shadow_candidates(request, entry.files, versions_),
                          is_old_or_directory);
  const auto bytes = read_file(result.library);
  keep_library(result, is_cacheable ? entry.key : compute_digest({bytes}));
  if (is_cacheable) store_library(identity, entry, bytes);
  return result;
}

build_result build_cache::build_from_mirror(build_request request, const std::stop_token& stop) {
  request.prefers_cubin = false;
  const temporary_directory mirror(directory_.get_work_directory());
  const temporary_directory build_directory(directory_.get_work_directory());
  versions_.write_mirror(mirror.path());
  const auto relocated = relocate(request, mirror.path());
  auto result = compile(relocated, build_directory.path(), stop);
  boost::erase_all(result.message, mirror.path().native());
  boost::erase_all(result.log, mirror.path().native());
  if (result.status != case_status::pass) return result;

  const auto copy_prefix = fs::canonical(mirror.path()).native() + '/';
  const auto files = find_input_files(relocated, build_directory.path(), stop);
  for (const auto& file : files.user) {
    if (fs::weakly_canonical(file).native().starts_with(copy_prefix)) continue;
    const auto original = boost::erase_first_copy(file.native(), mirror.path().native());
    versions_.pin(original);
    if (!versions_.is_unchanged(original))
      throw machine_error(original + " changed during the run; run again with --resume");
  }
  keep_library(result, compute_digest({read_file(result.library)}));
  return result;
}

build_result build_cache::get_library(const build_request& original_request,
                                      const std::stop_token& stop) {
  const auto request = map_to_snapshot(original_request);
  const auto identity = get_build_identity(request);
  auto result = find_library(identity, request);
  if (!result) {
    spdlog::debug("compiling {}", request.sources.front());
    ++compile_count_;
    result = build_in_place(identity, request, original_request, stop);
  }
  if (!result) return build_from_mirror(request, stop);
  if (request.prefers_cubin && result->status == case_status::pass)
    result->compiled_kernels = read_compiled_kernels(request, result->library);
  return *result;
}

void build_cache::build_together(const build_group& group, const std::stop_token& stop) {
  std::vector<build_request> members;
  for (const auto* original_request : group) {
    auto request = map_to_snapshot(*original_request);
    if (!find_library(get_build_identity(request), request)) members.push_back(std::move(request));
  }
  if (members.size() < 2) return;
  const auto merged = merge_requests(members);
  const auto identity = get_build_identity(merged);
  spdlog::debug("compiling {} for {} variants", merged.sources.front(), members.size());
  ++compile_count_;
  const auto result = build_in_place(identity, merged, merged, stop);
  const auto entry = read_manifest(directory_.get_entry_path(identity + ".inputs"));
  if (!result || !entry || entry->key != result->hash) return;  // failed, or not cacheable

  const auto bytes = read_file(result->library);
  for (std::size_t first_call_index = 0; const auto& member : members) {
    const auto member_identity = get_build_identity(member);
    store_library(member_identity, make_manifest(member_identity, member, entry->files),
                  bytes + make_library_trailer(first_call_index));
    first_call_index += member.kernels.size();
  }
}

manifest build_cache::find_or_scan_inputs(const build_request& request) {
  try {
    const auto identity = get_build_identity(request);
    const auto path = directory_.get_entry_path(identity + ".inputs");
    auto entry = read_manifest(path);
    if (entry && entry->key == compute_cache_key(identity, request, entry->files, versions_))
      return *entry;
    const temporary_directory scan_directory(directory_.get_work_directory());
    const auto start_time = get_change_time(scan_directory.path());
    entry = make_manifest(identity, request, find_input_files(request, scan_directory.path(), {}));
    const auto is_stable = [&](const fs::path& file) {
      return versions_.is_unchanged(file) && get_change_time(file) <= start_time;
    };
    if (entry->files.is_complete && std::ranges::all_of(entry->files.user, is_stable))
      write_manifest(path, *entry);
    return *entry;
  } catch (const machine_error&) {  // there is no compiler or no cache, which a build reports
    const temporary_directory scan_directory;
    return make_manifest({}, request, find_input_files(request, scan_directory.path(), {}));
  }
}

std::shared_ptr<const build_inputs> build_cache::get_input_files(build_request request) {
  request.prefers_cubin = false;
  auto sweep = request;
  sweep.kernels.clear();
  sweep.signatures.clear();
  for (auto& [name, value] : sweep.defines) value.clear();
  const std::scoped_lock lock(mutex_);
  for (auto [entry, end] = known_inputs_.equal_range(sweep); entry != end; ++entry) {
    const auto& [defines, inputs] = entry->second;
    const auto has_same_effect = [&macros = inputs->conditional_macros](auto& a, auto& b) {
      return a == b || !macros.contains(a.first);
    };
    if (std::ranges::equal(defines, request.defines, has_same_effect)) return inputs;
  }
  auto inputs = std::make_shared<const build_inputs>(
      make_build_inputs(request, find_or_scan_inputs(map_to_snapshot(request)), versions_));
  known_inputs_.emplace(std::move(sweep), std::pair(request.defines, inputs));
  return inputs;
}

}  // namespace klab
