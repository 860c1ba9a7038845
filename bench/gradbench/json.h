// JSON values to read and to write. The library is slow to compile, so only json.cpp sees it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

namespace gradbench {

/// Numbers by rows.
struct Matrix {
    int rows, columns;
    std::vector<double> entries;
};

/// A part of a message. Asking it for what it is not throws an error that names the part.
class Input {
public:
    static constexpr int any_size = -1;

    static Input parse(const std::string& text);

    bool has(const std::string& key) const;
    Input operator[](const std::string& key) const;
    bool is_empty_list() const;

    bool flag() const;
    std::string text() const;
    double number() const;
    std::int64_t identifier() const;
    int integer(int least, int most = std::numeric_limits<int>::max()) const;

    /// In these, `any_size` means one or more.
    std::vector<Input> items(int size = any_size) const;
    std::vector<double> numbers(int size = any_size) const;
    Matrix matrix(int rows = any_size, int columns = any_size) const;
    /// Each is from 0 up to `limit`, which is left out.
    std::vector<int> indices(int size, int limit) const;

    void require(bool holds, const std::string& expectation) const;

private:
    Input(std::shared_ptr<const nlohmann::json> value, std::string path)
        : value_(std::move(value)), path_(std::move(path)) {}
    void require_list(int size) const;

    std::shared_ptr<const nlohmann::json> value_;
    std::string path_;
};

/// A part of a reply, as its text. JSON has no infinity and no NaN, so those throw.
class Output {
public:
    using Fields = std::vector<std::pair<const char*, Output>>;

    static Output null() { return Output("null"); }
    static Output flag(bool value) { return Output(value ? "true" : "false"); }
    static Output integer(std::int64_t value) { return Output(std::to_string(value)); }
    static Output text(const std::string& value);
    static Output number(double value);
    static Output numbers(const std::vector<double>& values);
    static Output integers(const std::vector<int>& values);
    static Output matrix(const std::vector<double>& entries, std::size_t rows);
    static Output list(const std::vector<Output>& items);
    static Output object(const Fields& fields);

    const std::string& json() const { return json_; }

private:
    explicit Output(std::string json) : json_(std::move(json)) {}

    std::string json_;
};

}  // namespace gradbench
