// Turns a report into text for people, JSON for scripts, or SARIF for code-scanning services.
#pragma once

#include <string>

#include "tool/facts/facts.hpp"
#include "tool/rules/finding.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {

enum class report_form { text, json, sarif };

std::string as_text(const report& what, bool colour);
std::string as_json(const report& what);
std::string as_sarif(const report& what);

inline std::string render(const report& what, report_form form, bool colour) {
  if (form == report_form::text) return as_text(what, colour);
  return form == report_form::json ? as_json(what) : as_sarif(what);
}

// For `cuconst list`.
std::string as_text(const program_facts& facts);
std::string as_json(const program_facts& facts);
std::vector<std::string> notes_of(const program_facts& facts);

// The lines that explain a finding: its writers, its readers, the bytes that differ and its details.
std::vector<std::string> explanation_of(const finding& what);

// "fall_kernel in fall.cu", "main.cu", "main.cu (upload.cuh:12)"
std::string describe(const party& who);
// A sentence that ends in the command line.
std::string describe(const fix_command& command);

inline std::string shown_place(const place& where) {
  return shown_path(where.file) + ":" + std::to_string(where.line);
}

}  // namespace cuconst::tool
