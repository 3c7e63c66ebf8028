// The rule `unread`: the host uploads to a copy that nothing reads, and kernels read a sibling that has an
// upload of its own. The two may get the same value, so this is never more than a warning.
// facts/unread_uploads.hpp has left out the programs in which every file uploads in one way.
#include "tool/rules/advice.hpp"
#include "tool/rules/kinship.hpp"
#include "tool/rules/rules.hpp"
#include "tool/util/text.hpp"

namespace cuconst::tool {
namespace {

bool is_sure_upload(const party& who) { return is_host(who) && who.certain; }

bool is_unread(const copy& each) {
  const bool may_hide_a_read = each.is_open() || (each.lacks_ptx() && each.has_kernels);
  return each.upload == upload_doubt::unread && each.readers.empty() && !may_hide_a_read;
}

bool is_uploaded_and_read(const copy& each) {
  return any(each.writers, is_sure_upload) && any(each.readers, is_certain_kernel);
}

// Optimised code can have one header's setter in several shapes, and then only its line tells.
class known_uploads {
 public:
  void add(const party& who) {
    has_one_without_line_ |= who.at.file.empty();
    has_one_without_size_ |= who.function_size == 0;
    lines_.emplace(base_name(who.at.file), who.at.line);
  }

  bool surely_lacks(const party& who) const {
    if (who.at.file.empty() || has_one_without_line_) return who.function_size != 0 && !has_one_without_size_;
    return lines_.count({base_name(who.at.file), who.at.line}) == 0;
  }

 private:
  std::set<std::pair<std::string_view, int>> lines_;
  bool has_one_without_line_ = false;
  bool has_one_without_size_ = false;
};

// `copies` have one declaration, or none that is known.
void find_unread_among(const variable& of, const copy_list& copies, judgement& so_far) {
  const copy* const* model = find_if(copies, [](const copy* each) { return is_unread(*each); });
  if (model == nullptr) return;
  const auto is_sibling = [&](const copy& each) {
    return each.size == (*model)->size && each.constant == (*model)->constant &&
           kinship_of(each, **model) != kinship::unrelated;
  };
  finding result = finding_about(of.name, **model, severity::warning);
  copy_list involved;
  known_uploads useful;
  for (const copy* each : copies) {
    if (!is_sibling(*each) || !is_uploaded_and_read(*each)) continue;
    involved.push_back(each);
    append_if(result.readers, each->readers, is_certain_kernel);
    for (const party& who : each->writers) {
      if (is_sure_upload(who)) useful.add(who);
    }
  }
  if (involved.empty()) return;
  const std::string reading_file = involved[0]->source;
  for (const copy* each : copies) {
    const std::size_t known = result.writers.size();
    if (is_sibling(*each) && is_unread(*each))
      append_if(result.writers, each->writers, [&](const party& who) { return useful.surely_lacks(who); });
    if (result.writers.size() != known) involved.push_back(each);
  }
  if (result.writers.empty()) return;
  result.location = result.writers[0].at;
  result.message = result.writers[0].source + " uploads to a copy of '" + of.name +
                   "' that nothing reads, and kernels read another";
  result.details.push_back("they get only what " + reading_file + " uploads, which may be the same value");
  advise(result, of, involved);
  result.fix += "; if not, remove this upload";
  so_far.findings.push_back(result);
}

void find_unread(const variable& of, judgement& so_far) {
  // The cure for a split joins these copies too.
  if (!so_far.findings.empty()) return;
  for (const copy_list& copies : by_declaration(of, &copy::has_storage))
    find_unread_among(of, copies, so_far);
}

bool has_unread_copy(const variable& of) { return any(of.copies, is_unread); }

// No launch of the whole run read the later upload. Its file may have kernels that this run did not need.
std::optional<finding> find_unread_at_launch(const outdated_read& read) {
  if (read.cause != lag_cause::unread_sibling) return std::nullopt;
  const kinship kin = kinship_of(read.outdated, read.newer);
  const bool has_other_purpose = read.newer_has_readers && !read.newer_has_kernel;
  if (kin == kinship::unrelated || (kin == kinship::unknown && has_other_purpose)) return std::nullopt;
  const verdict weight{severity::warning,
                       read.newer_has_kernel
                           ? "both files have this kernel, and the launches use only one of the two"
                       : read.newer_has_readers ? "no kernel that reads the written copy was launched"
                                                : "no kernel reads the written copy"};
  return finding_about(read, "kept its old value, while an upload went to a copy that no launch reads",
                       weight);
}

}  // namespace

rule unread_rule() {
  rule result{"unread", "The host uploads to a copy that nothing reads, and kernels read another."};
  result.suspects = has_unread_copy;
  result.judge_variable = find_unread;
  result.judge_launch = find_unread_at_launch;
  return result;
}

}  // namespace cuconst::tool
