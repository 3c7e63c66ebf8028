// The machine-readable forms: cuconst's own JSON, and SARIF 2.1.0. They share a file because the JSON library
// is slow to compile. Every string is made printable first, so the output is valid whatever a binary holds.
#include <cstdio>
#include <nlohmann/json.hpp>

#include "tool/report/report.hpp"
#include "tool/rules/rules.hpp"

namespace cuconst::tool {
namespace {

using json = nlohmann::ordered_json;

json text_or_null(const std::string& text) { return text.empty() ? json() : json(printable(text)); }

json json_of(const std::string& text) { return printable(text); }

json json_of(const place& where) {
  return where.file.empty() ? json() : json{{"file", printable(where.file)}, {"line", where.line}};
}

json json_of(const party& who) {
  return {{"kernel", text_or_null(who.kernel)},
          {"source", text_or_null(who.source)},
          {"binary", text_or_null(who.binary)},
          {"location", json_of(who.at)},
          {"certain", who.certain}};
}

json json_of(const bank& each);
json json_of(const finding& what);
json json_of(const copy& each);
json json_of(const variable& each);

template <class T>
json json_of(const std::vector<T>& items) {
  json array = json::array();
  for (const T& item : items) array.push_back(json_of(item));
  return array;
}

json json_of(const bank& each) {
  constexpr std::array kinds{"module", "rdc_module", "device_link", "rdc_total"};
  return {{"source", printable(each.source)},
          {"binary", printable(each.binary)},
          {"constant_bytes", each.bytes},
          {"kind", kinds.at(static_cast<std::size_t>(each.kind))},
          {"architectures", json_of(each.architectures)}};
}

json json_of(const finding& what) {
  json result{{"rule", what.rule},
              {"severity", name_of(what.severity)},
              {"variable", text_or_null(what.variable)},
              {"message", printable(what.message)},
              {"declaration", json_of(what.declaration)},
              {"binary", text_or_null(what.binary)},
              {"writers", json_of(what.writers)},
              {"readers", json_of(what.readers)},
              {"details", json_of(what.details)},
              {"fix", text_or_null(what.fix)},
              {"one_line_cures", what.one_line_cures},
              {"location", json_of(what.location)},
              {"callers", json_of(what.callers)}};
  if (!what.programs.empty()) result["programs"] = json_of(what.programs);
  if (what.field) {
    result["field"] = {{"name", printable(what.field->name)},
                       {"read", printable(what.field->read)},
                       {"written", printable(what.field->written)}};
  }
  if (what.difference) {
    result["difference"] = {{"offset", what.difference->offset},
                            {"read", what.difference->read},
                            {"written", what.difference->written}};
  }
  return result;
}

json json_of(const copy& each) {
  return {{"source", printable(each.source)},
          {"binary", printable(each.binary)},
          {"declaration", json_of(each.declaration)},
          {"space", each.constant ? "constant" : "device"},
          {"size", each.size},
          {"initialised", each.initial != 0},
          {"writers", json_of(each.writers)},
          {"readers", json_of(each.readers)},
          {"shared_at", json_of(each.by_macro.at)},
          {"joined_group", each.is_shared() ? json(each.by_macro.group) : json()}};
}

json json_of(const variable& each) {
  json result{{"name", printable(each.name)}, {"copies", json::array()}, {"host_files", json::array()}};
  if (!each.program.empty()) result["program"] = printable(each.program);
  for (const copy& one : each.copies) {
    json entry = json_of(one);
    if (!one.has_storage()) entry["space"] = nullptr;
    result[one.has_storage() ? "copies" : "host_files"].push_back(entry);
  }
  return result;
}

std::string uri_of(const std::string& path) {
  const std::string shown = shown_path(path);
  std::string uri = !shown.empty() && shown[0] == '/' ? "file://" : "";
  for (const unsigned char c : shown) {
    if (std::isalnum(c) != 0 || c == '/' || c == '.' || c == '_' || c == '-') {
      uri += static_cast<char>(c);
    } else {
      char escaped[4];
      std::snprintf(escaped, sizeof escaped, "%%%02X", c);
      uri += escaped;
    }
  }
  return uri;
}

// In a SARIF message {0} stands for an argument, so a plain brace is doubled.
json sarif_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  return {{"text", escaped}};
}

json sarif_location(const place& where) {
  json location;
  location["physicalLocation"]["artifactLocation"]["uri"] = uri_of(where.file);
  if (where.line > 0) location["physicalLocation"]["region"]["startLine"] = where.line;
  return location;
}

std::ptrdiff_t index_of_rule(std::string_view name) {
  const auto is_it = [&](const rule& each) { return each.name == name; };
  return std::find_if(all_rules().begin(), all_rules().end(), is_it) - all_rules().begin();
}

json sarif_result(const finding& what) {
  std::string message = printable(what.message);
  for (const std::string& line : explanation_of(what)) message += "\n" + printable(line);
  if (!what.fix.empty()) message += "\nfix: " + printable(what.fix);
  json result{{"ruleId", what.rule},
              {"ruleIndex", index_of_rule(what.rule)},
              {"level", name_of(what.severity)},
              {"message", sarif_text(message)}};
  const place where = what.shown_place().file.empty() ? place{what.binary} : what.shown_place();
  json location = where.file.empty() ? json::object() : sarif_location(where);
  if (!what.variable.empty()) {
    location["logicalLocations"].push_back(
        {{"fullyQualifiedName", printable(what.variable)}, {"kind", "variable"}});
  }
  result["locations"].push_back(location);
  for (const party& writer : what.writers) {
    if (writer.at.file.empty()) continue;
    json related = sarif_location(writer.at);
    related["id"] = result["relatedLocations"].size();
    related["message"] = sarif_text("written in " + printable(describe(writer)));
    result["relatedLocations"].push_back(related);
  }
  return result;
}

}  // namespace

std::string as_json(const report& what) {
  json summary{{"errors", what.count(severity::error)},
               {"warnings", what.count(severity::warning)},
               {"ignored", what.ignored}};
  for (const auto& [name, count] : what.counts) summary[name] = count;
  summary["unjudged"] = what.unjudged.size();
  summary["partly_judged"] = json::object();
  for (const auto& [cause, count] : what.partly_judged)
    summary["partly_judged"][std::string(cause->key)] = count;
  const json result{{"findings", json_of(what.findings)},
                    {"fix_command", text_or_null(what.fix_command ? what.fix_command->line : "")},
                    {"unjudged", json_of(what.unjudged)},
                    {"notes", json_of(what.notes)},
                    {"summary", summary}};
  return result.dump(2) + "\n";
}

std::string as_json(const program_facts& facts) {
  const json result{{"variables", json_of(facts.variables)},
                    {"modules", json_of(facts.banks)},
                    {"unjudged", json_of(facts.unjudged)},
                    {"notes", json_of(notes_of(facts))}};
  return result.dump(2) + "\n";
}

std::string as_sarif(const report& what) {
  json run;
  json& driver = run["tool"]["driver"] = {{"name", "cuconst"}, {"version", CUCONST_VERSION}};
  for (const rule& each : all_rules()) {
    driver["rules"].push_back({{"id", each.name}, {"shortDescription", sarif_text(each.meaning)}});
  }
  json notifications = json::array();
  for (const std::string& line : what.unjudged) {
    notifications.push_back({{"level", "error"}, {"message", sarif_text(printable(line))}});
  }
  std::vector<std::string> notes = what.notes;
  if (what.fix_command) notes.push_back(describe(*what.fix_command));
  for (const std::string& line : notes) {
    notifications.push_back({{"level", "note"}, {"message", sarif_text(printable(line))}});
  }
  run["invocations"].push_back(
      {{"executionSuccessful", what.unjudged.empty()}, {"toolExecutionNotifications", notifications}});
  run["results"] = json::array();
  for (const finding& each : what.findings) run["results"].push_back(sarif_result(each));
  const json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                 {"version", "2.1.0"},
                 {"runs", json::array({run})}};
  return log.dump(2) + "\n";
}

}  // namespace cuconst::tool
