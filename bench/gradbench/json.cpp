#include "json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace gradbench {

using Json = nlohmann::json;

Input Input::parse(const std::string& text) { return {std::make_shared<const Json>(Json::parse(text)), "message"}; }

void Input::require(bool holds, const std::string& expectation) const {
    if (!holds) throw std::invalid_argument(path_ + " must " + expectation);
}

void Input::require_list(int size) const {
    if (size == any_size) return require(value_->is_array() && !value_->empty(), "be a list that is not empty");
    require(value_->is_array() && value_->size() == static_cast<std::size_t>(size),
            "be a list of length " + std::to_string(size));
}

bool Input::has(const std::string& key) const { return value_->contains(key); }

Input Input::operator[](const std::string& key) const {
    require(has(key), "be an object with the field " + key);
    return {{value_, &value_->at(key)}, path_ + "." + key};
}

bool Input::is_empty_list() const { return value_->is_array() && value_->empty(); }

bool Input::flag() const {
    require(value_->is_boolean(), "be true or false");
    return value_->get<bool>();
}

std::string Input::text() const {
    require(value_->is_string(), "be a string");
    return value_->get<std::string>();
}

double Input::number() const {
    require(value_->is_number(), "be a number");
    return value_->get<double>();
}

std::int64_t Input::identifier() const {
    require(value_->is_number_integer() && number() < 0x1p63, "be an integer");
    return value_->get<std::int64_t>();
}

int Input::integer(int least, int most) const {
    require(value_->is_number_integer() && number() >= least && number() <= most,
            "be an integer from " + std::to_string(least) + " to " + std::to_string(most));
    return value_->get<int>();
}

std::vector<Input> Input::items(int size) const {
    require_list(size);
    std::vector<Input> result;
    for (const Json& item : *value_)
        result.push_back({{value_, &item}, path_ + "[" + std::to_string(result.size()) + "]"});
    return result;
}

std::vector<double> Input::numbers(int size) const {
    require_list(size);
    std::vector<double> result;
    for (const Json& item : *value_) {
        if (!item.is_number()) require(false, "hold only numbers");
        result.push_back(item.get<double>());
    }
    return result;
}

Matrix Input::matrix(int rows, int columns) const {
    Matrix result{0, columns, {}};
    for (const Input& item : items(rows)) {
        const std::vector<double> row = item.numbers(result.columns);
        result.entries.insert(result.entries.end(), row.begin(), row.end());
        result.columns = static_cast<int>(row.size());
        ++result.rows;
    }
    return result;
}

std::vector<int> Input::indices(int size, int limit) const {
    std::vector<int> result;
    for (const Input& item : items(size)) result.push_back(item.integer(0, limit - 1));
    return result;
}

/// Writes each item by `to_json`, with commas between them.
template <class Items, class ToJson>
static std::string join(char open, const Items& items, const ToJson& to_json, char close) {
    std::string text(1, open);
    for (const auto& item : items) {
        if (text.size() > 1) text += ',';
        text += to_json(item);
    }
    text += close;
    return text;
}

Output Output::text(const std::string& value) {
    // An error may quote bytes of the input that are not UTF-8.
    return Output(Json(value).dump(-1, ' ', false, Json::error_handler_t::replace));
}

Output Output::number(double value) {
    if (!std::isfinite(value)) throw std::range_error("the result is not finite");
    return Output(Json(value).dump());
}

Output Output::numbers(const std::vector<double>& values) {
    return Output(join('[', values, [](double value) { return number(value).json_; }, ']'));
}

Output Output::integers(const std::vector<int>& values) {
    return Output(join('[', values, [](int value) { return integer(value).json_; }, ']'));
}

Output Output::matrix(const std::vector<double>& entries, std::size_t rows) {
    const std::size_t columns = entries.size() / rows;
    std::vector<Output> items;
    for (std::size_t row = 0; row < rows; ++row)
        items.push_back(numbers({entries.data() + row * columns, entries.data() + (row + 1) * columns}));
    return list(items);
}

Output Output::list(const std::vector<Output>& items) {
    return Output(join('[', items, [](const Output& item) { return item.json_; }, ']'));
}

Output Output::object(const Fields& fields) {
    const auto to_json = [](const auto& field) { return '"' + std::string(field.first) + "\":" + field.second.json_; };
    return Output(join('{', fields, to_json, '}'));
}

}  // namespace gradbench
