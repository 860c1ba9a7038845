// The evals that differentiate many residuals: ba and ht.
#include <algorithm>

#include "ba_reproject.hpp"
#include "ba_weight_error.hpp"
#include "evals.h"
#include "ht_residuals.hpp"

namespace gradbench {
namespace {

using Vector = std::vector<double>;

Vector repeat(const Vector& numbers, int times) {
    Vector all;
    for (int i = 0; i < times; ++i) all.insert(all.end(), numbers.begin(), numbers.end());
    return all;
}

/// The input has one of each thing. The eval wants them copied, and all copies computed.
struct Bundle {
    static constexpr int camera_size = 11;
    /// So that the Jacobian's indices fit an `int`.
    static constexpr int most = 50'000'000;

    explicit Bundle(const Input& input)
        : camera_count(input["n"].integer(1, most)),
          point_count(input["m"].integer(1, most)),
          observations(input["p"].integer(1, most)),
          cameras(repeat(input["cam"].numbers(camera_size), camera_count)),
          points(repeat(input["x"].numbers(3), point_count)),
          weights(observations, input["w"].number()),
          features(repeat(input["feat"].numbers(2), observations)) {}

    int camera_start(int observation) const { return camera_size * (observation % camera_count); }
    int point_start(int observation) const { return 3 * (observation % point_count); }

    int camera_count, point_count, observations;
    Vector cameras, points, weights, features;
};

Output ba_objective(const Input& input, Timer& timer) {
    const Bundle bundle(input);
    Vector errors(bundle.features.size());
    Vector weight_errors(bundle.weights.size());
    timer.measure([&] {
        for (int i = 0; i < bundle.observations; ++i) {
            ba::reproject(&bundle.cameras[bundle.camera_start(i)], &bundle.points[bundle.point_start(i)],
                          bundle.weights[i], &bundle.features[2 * i], &errors[2 * i]);
            weight_errors[i] = ba::weight_error(bundle.weights[i]);
        }
    });
    const Output count = Output::integer(bundle.observations);
    return Output::object(
        {{"reproj_error", Output::object({{"elements", Output::numbers({errors[0], errors[1]})}, {"repeated", count}})},
         {"w_err", Output::object({{"element", Output::number(weight_errors[0])}, {"repeated", count}})}});
}

struct CompressedRows {
    std::vector<int> starts, columns;
    Vector values;

    void clear() {
        starts.assign(1, 0);
        columns.clear();
        values.clear();
    }

    void append(int first_column, const double* entries, int count) {
        for (int i = 0; i < count; ++i) columns.push_back(first_column + i);
        values.insert(values.end(), entries, entries + count);
    }

    void end_row() { starts.push_back(static_cast<int>(values.size())); }
};

/// The columns are the cameras, the points and the weights. The rows are all reprojections, and then all weights.
void fill_jacobian(const Bundle& bundle, CompressedRows& jacobian) {
    const int first_point = static_cast<int>(bundle.cameras.size());
    const int first_weight = first_point + static_cast<int>(bundle.points.size());
    jacobian.clear();
    for (int i = 0; i < bundle.observations; ++i) {
        const int camera = bundle.camera_start(i);
        const int point = bundle.point_start(i);
        double error[2] = {};
        double by_camera[2 * Bundle::camera_size];
        double by_point[2 * 3];
        double by_weight[2];
        ba::reproject_jacobian(&bundle.cameras[camera], &bundle.points[point], bundle.weights[i],
                               &bundle.features[2 * i], error, by_camera, by_point, by_weight);
        for (int row = 0; row < 2; ++row) {
            jacobian.append(camera, &by_camera[row * Bundle::camera_size], Bundle::camera_size);
            jacobian.append(first_point + point, &by_point[row * 3], 3);
            jacobian.append(first_weight + i, &by_weight[row], 1);
            jacobian.end_row();
        }
    }
    for (int i = 0; i < bundle.observations; ++i) {
        double slope = 0;
        ba::weight_error_grad(bundle.weights[i], slope);
        jacobian.append(first_weight + i, &slope, 1);
        jacobian.end_row();
    }
}

/// The eval wants only the first 30 entries and the last.
template <class Entry>
std::vector<Entry> abridge(std::vector<Entry> all) {
    if (all.size() > 31) all.erase(all.begin() + 30, all.end() - 1);
    return all;
}

Output ba_jacobian(const Input& input, Timer& timer) {
    const Bundle bundle(input);
    CompressedRows jacobian;
    timer.measure([&] { fill_jacobian(bundle, jacobian); });
    return Output::object({{"rows", Output::integers(abridge(std::move(jacobian.starts)))},
                           {"cols", Output::integers(abridge(std::move(jacobian.columns)))},
                           {"vals", Output::numbers(abridge(std::move(jacobian.values)))}});
}

ht::Frame read_frame(const Input& input) {
    const Vector entries = input.matrix(4, 4).entries;
    input.require(Vector(entries.begin() + 12, entries.end()) == Vector{0, 0, 0, 1}, "end in the row 0, 0, 0, 1");
    const auto column = [&](int j) { return ht::Point{entries[j], entries[4 + j], entries[8 + j]}; };
    return {column(0), column(1), column(2), column(3)};
}

ht::Hand read_hand(const Input& model) {
    ht::Hand hand{};
    const int bones = model["bone_count"].integer(ht::least_bones);
    const std::vector<Input> parents = model["parents"].items(bones);
    const std::vector<Input> at_rest = model["base_relatives"].items(bones);
    const std::vector<Input> from_world = model["inverse_base_absolutes"].items(bones);
    for (int b = 0; b < bones; ++b)
        hand.bones.push_back({parents[b].integer(-1, b - 1), read_frame(at_rest[b]), read_frame(from_world[b])});
    for (const Input& vertex : model["base_positions"].items()) {
        const Vector homogeneous = vertex.numbers(4);
        vertex.require(homogeneous[3] == 1, "end in 1");
        hand.skin.push_back(geometry::point_at(homogeneous.data()));
    }
    const int vertices = static_cast<int>(hand.skin.size());
    hand.weights = model["weights"].matrix(vertices, bones).entries;
    for (const Input& triangle : model["triangles"].items())
        for (const int corner : triangle.indices(3, vertices)) hand.triangles.push_back(corner);
    hand.is_mirrored = model["is_mirrored"].flag();
    return hand;
}

struct Tracking {
    explicit Tracking(const Input& input)
        : pose(input["theta"].numbers(ht::pose_size)), hand(read_hand(input["data"]["model"])) {
        for (const Input& point : input["data"]["points"].items())
            scan.points.push_back(geometry::point_at(point.numbers(3).data()));
        const int count = static_cast<int>(scan.points.size());
        if (!input["us"].is_empty_list()) barycentric = input["us"].matrix(count, 2).entries;
        const std::size_t targets = barycentric.empty() ? hand.skin.size() : hand.triangles.size() / 3;
        scan.matches = input["data"]["correspondences"].indices(count, static_cast<int>(targets));
    }

    std::size_t rows() const { return 3 * scan.points.size(); }

    Vector pose, barycentric;
    ht::Hand hand;
    ht::Scan scan;
};

Output ht_objective(const Input& input, Timer& timer) {
    const Tracking job(input);
    Vector gaps(job.rows());
    timer.measure([&] { ht::residuals(job.pose, job.barycentric, job.hand, job.scan, gaps); });
    return Output::numbers(gaps);
}

/// A row has a column for each barycentric coordinate of its own point, and then the pose's.
Output ht_jacobian(const Input& input, Timer& timer) {
    const Tracking job(input);
    const std::size_t own = job.barycentric.empty() ? 0 : 2;
    const std::size_t columns = own + ht::pose_size;
    Vector jacobian(job.rows() * columns);
    Vector by_pose(job.rows() * ht::pose_size);
    Vector gaps(job.rows());
    timer.measure([&] {
        ht::residuals_jacobian(job.pose, job.barycentric, job.hand, job.scan, gaps, by_pose.data(), nullptr);
        for (std::size_t row = 0; row < job.rows(); ++row)
            std::copy_n(&by_pose[row * ht::pose_size], ht::pose_size, &jacobian[row * columns + own]);
        // No two points share a row, so one sweep moves the same coordinate of all.
        for (std::size_t column = 0; column < own; ++column) {
            Vector still(ht::pose_size);
            Vector direction(job.barycentric.size());
            Vector slopes(job.rows());
            for (std::size_t i = column; i < direction.size(); i += own) direction[i] = 1;
            ht::residuals_jvp(job.pose, job.barycentric, job.hand, job.scan, gaps, still, direction, slopes);
            for (std::size_t row = 0; row < job.rows(); ++row) jacobian[row * columns + column] = slopes[row];
        }
    });
    return Output::matrix(jacobian, job.rows());
}

}  // namespace

std::vector<Function> jacobian_evals() {
    return {{"ba", "objective", ba_objective},
            {"ba", "jacobian", ba_jacobian},
            {"ht", "objective", ht_objective},
            {"ht", "jacobian", ht_jacobian}};
}

}  // namespace gradbench
