#include "driver/commands/json.h"

#include <llvm/Support/JSON.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

namespace linkmend {

struct Json::State {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer{buffer};

  auto& at(std::string_view key) {
    if (!key.empty()) writer.Key(key.data(), static_cast<rapidjson::SizeType>(key.size()));
    return writer;
  }
};

Json::Json() : state_(std::make_unique<State>()) {}
Json::~Json() = default;

void Json::object(std::string_view key, const std::function<void()>& members) {
  state_->at(key).StartObject();
  members();
  state_->writer.EndObject();
}

void Json::array(std::string_view key, const std::function<void()>& elements) {
  state_->at(key).StartArray();
  elements();
  state_->writer.EndArray();
}

void Json::text(std::string_view key, std::string_view value) {
  if (!llvm::json::isUTF8(value)) return text(key, llvm::json::fixUTF8(value));
  state_->at(key).String(value.empty() ? "" : value.data(), static_cast<rapidjson::SizeType>(value.size()));
}

void Json::text_or_null(std::string_view key, std::string_view value) {
  if (!value.empty()) return text(key, value);
  state_->at(key).Null();
}

void Json::texts(std::string_view key, const Words& values) {
  array(key, [&] {
    for (const auto& value : values) text({}, value);
  });
}

void Json::number(std::string_view key, std::int64_t value) { state_->at(key).Int64(value); }

void Json::finding_members(const Finding& finding) {
  text("rule", finding.rule);
  text("severity", severity_name(finding.severity));
  text("message", join(Words{finding.message, join(finding.notes, "\n")}, "\n"));
  texts("files", finding.files);
}

void Json::findings(const Findings& all) {
  array("findings", [&] {
    for (const Finding& finding : all) object({}, [&] { finding_members(finding); });
  });
}

std::string Json::line() const {
  return concat(std::string_view(state_->buffer.GetString(), state_->buffer.GetSize()), "\n");
}

}  // namespace linkmend
