#include "scaffold/draft_text.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>

#include "base/strings.hpp"
#include "model/lexical.hpp"

namespace klab {

std::string quote_yaml(const std::string& text) {
  const auto is_plain = [](char c) { return is_identifier_character(c) || c == '.' || c == '/'; };
  return std::ranges::all_of(text, is_plain) ? text
                                             : "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

std::string format_line(std::string_view text, std::string_view choice) {
  return choice.empty() ? fmt::format("{}\n", text)
                        : fmt::format("{:<38} # TODO: {}\n", text, choice);
}

std::string format_host_reference(const std::vector<source_function>& functions,
                                  const parameter_list& parameters, const draft_request& request) {
  for (const auto& function : functions) {
    const auto is_in_name = [&](const char* word) { return boost::icontains(function.name, word); };
    const auto body = join(function.body, "");
    if (!function.is_host || body.contains("<<<") || body.contains("cuda") ||
        body.contains("cublas") ||
        std::ranges::none_of(std::array{"cpu", "host", "ref", "gold", "serial", "seq"},
                             is_in_name) ||
        std::ranges::any_of(std::array{"check", "compare", "verify", "init", "print"}, is_in_name))
      continue;
    const auto args = match_reference(function, parameters);
    if (!args) continue;
    return fmt::format("  reference:\n    source: {}\n    function: {}\n{}",
                       quote_yaml(request.source_path), quote_yaml(function.name),
                       format_line(fmt::format("    args: [{}]", join(*args, ", ")),
                                   "check the function and these"));
  }
  return {};
}

std::string format_python_reference(const parameter_list& parameters) {
  constexpr std::string_view keywords =
      " False None True as assert async await def del elif except finally from global import in is "
      "lambda nonlocal pass raise with yield ";
  token_list inputs, outputs;
  for (const auto& parameter : parameters) {
    const auto& name = parameter.text;
    const auto role = parameter.usage.role;
    if (parameter.type != interface_parameter::kind::buffer) continue;
    if (role != buffer_role::input) outputs.push_back(fmt::format("\"{}\": ...", name));
    if (role != buffer_role::output) inputs.push_back(has_word(keywords, name) ? name + '_' : name);
  }
  return fmt::format(R"(import numpy as np


def compute_outputs({}):
    """Gets NumPy arrays, floating-point ones as float64. It may list sizes as parameters too."""
    # return {{{}}}
    raise NotImplementedError("compute the expected outputs here")
)",
                     join(inputs, ", "), join(outputs, ", "));
}

}  // namespace klab
