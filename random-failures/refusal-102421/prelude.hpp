// The types and functions that random programs share. The reference uses this text too, over dual numbers.
inline double square(double value) { return value * value; }

inline double checksum(const double* items, int count) {
    double sum = 0.0;
    for (int i = 0; i < count; ++i) sum += items[i] / (i + 1.5);
    return sum;
}

inline double checked(double value, bool fails) {
    if (fails) throw 0;
    return value;
}

struct Pair {
    double u, v;

    Pair(double first, double second) : u(first), v(second) {}
    Pair operator+(const Pair& other) const { return {0.5 * u + other.v, v - 0.5 * other.u}; }
    Pair operator*(double factor) const { return {u * factor, v * factor}; }
    Pair& operator+=(const Pair& other) {
        u += 0.3 * other.v;
        v += 0.2 * other.u;
        return *this;
    }
    Pair turned(double angle) const { return {u * std::cos(angle), v + std::sin(angle)}; }
    double dot(const Pair& other) const { return std::sin(u * other.u + v * other.v); }
    void mix(Pair& other) {
        u = std::sin(u * other.v);
        other.v = std::cos(other.u) + 0.5 * v;
    }
};

struct View {
    const double* at;
    double weight;
};

struct Cursor {
    double* at;
    double weight;
};

struct Commit {
    double& target;
    double pending;

    Commit(double& place, double value) : target(place), pending(value) {}
    Commit(const Commit&) = delete;
    ~Commit() { target = 0.7 * target + std::sin(pending); }
};

struct Buffer {
    double* items;

    explicit Buffer(double value) : items(new double[4]) {
        for (int i = 0; i < 4; ++i) items[i] = value / (i + 1);
    }
    Buffer(const Buffer&) = delete;
    ~Buffer() { delete[] items; }
};
