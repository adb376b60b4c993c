#include "scaffold/experiment_draft.hpp"

#include <fmt/core.h>
#include <boost/algorithm/string.hpp>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "experiment/keys.hpp"
#include "model/lexical.hpp"
#include "scaffold/draft_text.hpp"

namespace klab {
namespace {

using function_list = std::vector<const source_function*>;

/// Equal for kernels with the same parameters in any order.
auto get_parameter_set(const source_function& kernel) {
  std::multiset<std::tuple<std::string_view, std::string_view, bool>> parameters;
  for (const auto& parameter : kernel.parameters)
    parameters.emplace(parameter.name, parameter.type, parameter.is_pointer);
  return parameters;
}

/// Those with buffers. Unless one is requested, a file's own kernels exclude those of its headers.
function_list find_kernels(const std::vector<source_function>& functions,
                           const draft_request& request) {
  const bool includes_headers =
      !request.kernel.empty() || std::ranges::none_of(functions, [](auto& function) {
        return function.is_kernel && !function.is_in_header;
      });
  function_list kernels;
  for (const auto& function : functions) {
    if (function.is_kernel && (includes_headers || !function.is_in_header) &&
        std::ranges::any_of(function.parameters, &source_parameter::is_pointer))
      kernels.push_back(&function);
  }
  return kernels;
}

/// The requested kernel, or the first of the largest group with the same parameters.
const source_function& select_kernel(const function_list& kernels, const draft_request& request) {
  if (kernels.empty())
    throw input_error("it defines no __global__ function with a pointer parameter");
  token_list names;
  for (const auto* kernel : kernels) {
    if (kernel->name == request.kernel) return *kernel;
    names.push_back(kernel->name);
  }
  if (!request.kernel.empty()) {
    throw input_error(fmt::format("it has no kernel {}{}", quote_input(request.kernel),
                                  format_suggestion(request.kernel, names)));
  }
  std::map<decltype(get_parameter_set(*kernels[0])), int> group_sizes;
  for (const auto* kernel : kernels) ++group_sizes[get_parameter_set(*kernel)];
  return *std::ranges::max(kernels, {},
                           [&](auto* kernel) { return group_sizes[get_parameter_set(*kernel)]; });
}

std::string format_buffers(const parameter_list& parameters) {
  std::string text;
  for (const auto role : {buffer_role::input, buffer_role::in_out, buffer_role::output}) {
    std::string lines;
    for (const auto& buffer : parameters) {
      if (buffer.type != interface_parameter::kind::buffer || buffer.usage.role != role) continue;
      lines += format_line(fmt::format("    {}: {}", buffer.text, buffer.declaration),
                           buffer.remark.empty() ? "" : "check " + buffer.remark);
    }
    if (!lines.empty())
      text += fmt::format("  {}:\n{}", keys::buffer_sections[std::to_underlying(role)], lines);
  }
  if (!text.contains("  outputs:\n") && !text.contains("  in_outs:\n"))
    text += "  # TODO: move the buffers that the kernel writes to 'outputs' or 'in_outs'\n";
  return text;
}

/// The kernel's name with its template arguments. Adds the params that those use.
std::string format_kernel_name(const source_function& kernel, std::map<std::string, int>& params) {
  token_list arguments;
  for (const auto& [name, type, is_pointer, is_const, has_default] : kernel.template_parameters) {
    if (has_default) break;
    const auto word = boost::erase_all_copy(boost::to_lower_copy(name), "_");
    arguments.push_back(type == "typename"    ? "float"
                        : type == "bool"      ? "false"
                        : word == "blocksize" ? "block.x"
                        : name.empty() ? "16"
                                       : params.emplace(make_valid_name(name), 16).first->first);
  }
  return kernel.name +
         (kernel.template_parameters.empty() ? "" : '<' + join(arguments, ", ") + '>');
}

/// The `launch` that covers the kernel's indices, or a guess and what to check.
std::pair<std::string, std::string> guess_launch(const source_function& kernel,
                                                 const token_list& sizes) {
  const kernel_analysis analysis(kernel, sizes);
  const auto format_product = [](token_list factors) {
    std::ranges::transform(factors, factors.begin(), make_valid_name);
    return factors.empty() ? "n" : join(factors, " * ");
  };
  const auto format_count = [&](char axis, const token_list& fallback) {
    const auto bound = analysis.get_thread_bound(axis);
    return fmt::format("\"ceil_div({}, block.{})\"",
                       format_product(bound.empty() ? fallback : bound), axis);
  };
  const token_list first(sizes.begin(), sizes.begin() + !sizes.empty());
  const token_list last(sizes.end() - !sizes.empty(), sizes.end());
  const bool is_2d = std::ranges::contains(kernel.body, "threadIdx.y");
  auto launch =
      is_2d ? fmt::format("block: 16x16, grid: {{x: {}, y: {}}}", format_count('x', last),
                          format_count('y', first))
            : "block: 256, grid: " +
                  (analysis.has_block_index() ? format_product(first) : format_count('x', sizes));
  std::string choice = analysis.get_thread_bound('x').empty() ? "check the grid" : "";
  if (join(kernel.body, " ").contains("extern __shared__")) {
    launch += is_2d ? ", shared_bytes: 4 * block.x * block.y" : ", shared_bytes: 4 * block.x";
    choice += choice.empty() ? "check shared_bytes" : " and shared_bytes";
  }
  return {launch, choice};
}

std::string format_variant(const source_function& kernel, const parameter_list& interface,
                           const draft_request& request, std::map<std::string, int>& params) {
  const auto parameters = make_interface(kernel);
  token_list args, values, accumulated;
  for (const auto& parameter : parameters) {
    args.push_back(parameter.text);
    if (parameter.type == interface_parameter::kind::value && parameter.text != "block.x")
      values.push_back(parameter.source_name);
    const auto shared = std::ranges::find(interface, parameter.text, &interface_parameter::text);
    const bool is_updated =
        parameter.usage.is_accumulated || parameter.usage.role == buffer_role::in_out;
    if (is_updated && shared != interface.end() && shared->usage.role == buffer_role::output)
      accumulated.push_back(parameter.text);
  }
  const auto [launch, choice] = guess_launch(kernel, get_size_names(parameters));
  auto text = fmt::format("  - name: {}\n    source: {}\n", quote_yaml(kernel.name),
                          quote_yaml(request.source_path));
  text += format_line("    kernel: " + quote_yaml(format_kernel_name(kernel, params)),
                      kernel.template_parameters.empty() ? "" : "check the template arguments");
  text += format_line(fmt::format("    args: [{}]", join(args, ", ")),
                      values.empty() ? "" : "choose " + join(values, ", "));
  text += format_line(fmt::format("    launch: {{{}}}", launch), choice);
  if (!accumulated.empty())
    text += format_line(fmt::format("    zero: [{}]", join(accumulated, ", ")),
                        "check what the kernel accumulates from");
  return text;
}

std::string format_distributions(const parameter_list& parameters) {
  std::string text;
  for (const auto& buffer : parameters) {
    if (!buffer.distribution.empty())
      text +=
          format_line(fmt::format("  {}: {}", buffer.text, buffer.distribution), "check the range");
  }
  return text.empty() ? "" : "inputs:\n" + text;
}

/// Different values, so that exchanged axes fail, and small enough for the CPU device.
std::string format_sizes(token_list names) {
  if (names.empty())
    return format_line("sizes: {n: 2^18}", "the kernel takes no size; copy its constant");
  const std::vector<token_list> values{
      {"2^18"}, {"256", "512"}, {"64", "128", "96"}, {"4", "8", "16", "32"}};
  const auto& choices = values[std::min(names.size(), values.size()) - 1];
  for (std::size_t i = 0; auto& name : names)
    name = make_valid_name(name) + ": " + choices[i++ % choices.size()];
  return format_line(fmt::format("sizes: {{{}}}", join(names, ", ")), "choose; a list is a sweep");
}

}  // namespace

experiment_draft make_experiment_draft(const std::vector<source_function>& functions,
                                       const draft_request& request) {
  const auto kernels = find_kernels(functions, request);
  const auto& selected = select_kernel(kernels, request);
  const auto parameters = make_interface(selected);

  experiment_draft draft;
  auto reference = format_host_reference(functions, parameters, request);
  if (reference.empty()) {
    reference = format_line(fmt::format("  reference: {{python: {}, function: compute_outputs}}",
                                        quote_yaml(request.python_path)),
                            "write it");
    draft.python = format_python_reference(parameters);
  }
  draft.yaml = fmt::format("# Is {} correct, and how fast is it?\nproblem:\n{}{}variants:\n",
                           selected.name, format_buffers(parameters), reference);
  std::map<std::string, int> params;
  std::set<std::string> listed;
  token_list others;
  for (const auto* kernel : kernels) {
    if (get_parameter_set(*kernel) == get_parameter_set(selected) &&
        listed.insert(kernel->name).second) {
      draft.yaml += format_variant(*kernel, parameters, request, params);
    } else {
      others.push_back(kernel->name);
    }
  }
  draft.yaml += format_sizes(get_size_names(parameters)) + format_distributions(parameters);
  if (!params.empty()) draft.yaml += format_line("params:", "choose; a list is a sweep");
  for (const auto& [name, value] : params) draft.yaml += fmt::format("  {}: {}\n", name, value);
  if (!others.empty())
    draft.yaml += "# These kernels take other parameters; `klab new --kernel` selects one:\n";
  for (const auto& name : others) draft.yaml += fmt::format("#   {}\n", name);
  return draft;
}

}  // namespace klab
