"""The GradBench tool's answers, against mathematics and against differences of its own functions."""
import copy
import math

from gradbench import inputs
from gradbench.tool import ToolTest
from harness.tools import ADJOIN, ROOT, output_of

ORDERS = ["ff", "fr", "rf", "rr"]


def flatten(value):
    if isinstance(value, dict):
        return flatten(list(value.values()))
    return [number for item in value for number in flatten(item)] if isinstance(value, list) else [value]


def moved(value, steps):
    return [moved(item, steps) for item in value] if isinstance(value, list) else value + next(steps)


def landing(w):
    """Where the particle lands, with Coulomb's force written out."""
    place, velocity = 8j, 0.75
    while (place + 0.1 * velocity).imag > 0:
        force = sum((place - charge) / abs(place - charge)**3 for charge in (10, complex(10, 10 - w)))
        place, velocity = place + 0.1 * velocity, velocity + 0.1 * force
    return place.real - place.imag / velocity.imag * velocity.real


class Evals(ToolTest):
    def assert_close(self, found, expected, tolerance=1e-12):
        found, expected = flatten(found), flatten(expected)
        self.assertEqual(len(found), len(expected))
        for place, (a, b) in enumerate(zip(found, expected)):
            self.assertAlmostEqual(a, b, delta=tolerance * max(1, abs(b)), msg=f"at {place}")

    def differences(self, module, given, fields):
        """The objective's Jacobian by rows, with a column for each number of the fields."""
        size = len(flatten([given[field] for field in fields]))

        def objective(column, step):
            steps = (step * (place == column) for place in range(size))
            changed = {field: moved(given[field], steps) for field in fields}
            return flatten(self.output(module, "objective", given | changed))

        columns = [[(a - b) / 2e-6 for a, b in zip(objective(j, 1e-6), objective(j, -1e-6))] for j in range(size)]
        return [list(row) for row in zip(*columns)]

    def derivative(self, module, function, given):
        """Runs twice, so that a sum which is not cleared between runs shows."""
        return self.output(module, function, given | {"min_runs": 2})

    def test_hello(self):
        self.assertEqual([self.output("hello", name, 3) for name in ("square", "double")], [9, 6])

    def test_llsq(self):
        # At -1, 0 and 1, the polynomial exceeds the sign by 3, 1 and 5.
        given = {"x": [1, 2, 3], "n": 3}
        self.assert_close(self.output("llsq", "primal", given), (9 + 1 + 25) / 2)
        self.assert_close(self.derivative("llsq", "gradient", given), [3 + 1 + 5, -3 + 5, 3 + 5])

    def test_lse(self):
        given = {"x": [1000 + math.log(i) for i in range(1, 12)]}
        self.assert_close(self.output("lse", "primal", given), 1000 + math.log(66))
        self.assert_close(self.derivative("lse", "gradient", given), [i / 66 for i in range(1, 12)])

    def test_det(self):
        given = {"A": [1, 2, 3, 0, 4, 5, 1, 0, 6], "ell": 3}
        self.assert_close(self.output("det", "primal", given), 22)
        self.assert_close(self.derivative("det", "gradient", given), [24, 5, -4, -12, 3, 2, -2, -5, 4])
        vandermonde = {"A": [x**power for x in range(1, 6) for power in range(5)], "ell": 5}
        self.assert_close(self.output("det", "primal", vandermonde), 2 * 6 * 24)

    def test_ode(self):
        # Entry i is the product of the rates so far and t^(i + 1) / (i + 1)!. The method is exact up to t^4.
        rates = [1.5, 2, 3, 0.5]
        given = {"x": rates, "s": 3}
        exact = [math.prod(rates[:i]) * 2**i / math.factorial(i) for i in range(1, 5)]
        self.assert_close(self.output("ode", "primal", given), exact)
        self.assert_close(self.derivative("ode", "gradient", given), [exact[-1] / rate for rate in rates])

    def test_gmm_on_a_line(self):
        # In one dimension, Wishart's density is the gamma distribution's.
        given = inputs.mixture(d=1)
        shape, rate = (given["m"] + 2) / 2, given["gamma"]**2 / 2
        weights = [math.exp(alpha) for alpha in given["alpha"]]
        precisions = [math.exp(2 * q) for q in flatten(given["q"])]
        prior = math.prod(rate**shape * p**(shape - 1) * math.exp(-rate * p) / math.gamma(shape) for p in precisions)
        likelihood = math.prod(sum(weight / sum(weights) * math.sqrt(p / math.tau) * math.exp(-p * (x - mean)**2 / 2)
                                   for weight, p, mean in zip(weights, precisions, flatten(given["mu"])))
                               for x in flatten(given["x"]))
        self.assert_close(self.output("gmm", "objective", given), math.log(prior * likelihood))

    def test_gmm_gradient(self):
        fields = ["alpha", "mu", "q", "l"]
        for given in inputs.mixture(d=1), inputs.mixture():
            found = self.derivative("gmm", "jacobian", given)
            self.assertEqual([len(found[field]) for field in fields], [given["k"]] * 4)
            self.assert_close([found[field] for field in fields], self.differences("gmm", given, fields), 1e-6)

    def test_gmm_keeps_nothing_for_each_point(self):
        source = ROOT / "bench/gradbench/objectives/gmm.h"
        line = 1 + source.read_text().split("for (int p = 0;")[0].count("\n")
        plan = output_of(ADJOIN, "plan", source, "-f", "gmm::log_posterior", "--wrt", "mixture")
        self.assertIn(f"gmm.h:{line}: loop: each iteration is reversed at once", plan)

    def test_kmeans(self):
        # Newton's step leads from each centroid to the mean of its points.
        given = {"points": [[0, 0], [10, 10], [2, 0], [1, 3], [12, 14]], "centroids": [[0, 2], [9, 9]]}
        self.assert_close(self.output("kmeans", "cost", given), 4 + 2 + 8 + 2 + 34)
        self.assertEqual(self.derivative("kmeans", "dir", given), [[0 - 1, 2 - 1], [9 - 11, 9 - 12]])

    def test_lstm_with_one_cell(self):
        # The gates see the input 2, the hidden state 3, the input again, and the hidden state again.
        given = {"main_params": [[0.1, 0.2, 0.3, 0.4], [0.5, 0, -0.5, -1]], "extra_params": [[2], [3], [-1]],
                 "state": [[3], [0.5]], "sequence": [[1], [1]]}
        keep, admit, show = (1 / (1 + math.exp(-x)) for x in (0.7, 0.6, 0.1))
        score = 3 * show * math.tanh(0.5 * keep + admit * math.tanh(0.2)) - 1
        self.assert_close(self.output("lstm", "objective", given), math.log(2 + math.exp(score)) - score)

    def test_lstm_gradient(self):
        given = inputs.network()
        expected = self.differences("lstm", given, ["main_params", "extra_params"])
        self.assert_close(self.derivative("lstm", "jacobian", given), expected, 1e-8)

    def test_ba_after_a_quarter_turn(self):
        # The camera sees the point at (0, 2, 4), so at a squared radius of 1/4.
        given = inputs.bundle() | {"cam": [0, 0, math.pi / 2, 1, 1, 1, 10, 3, 4, 4, 16], "x": [3, 1, 5], "w": 0.5,
                                   "feat": [1, 1]}
        found = self.output("ba", "objective", given)
        self.assert_close(found["reproj_error"]["elements"], [(3 - 1) / 2, (10 * 3 / 2 + 4 - 1) / 2])
        self.assertEqual((found["reproj_error"]["repeated"], found["w_err"]), (5, {"element": 0.75, "repeated": 5}))

    def test_ba_jacobian(self):
        turned = inputs.bundle()
        for given in turned, turned | {"cam": [0, 0, 0] + turned["cam"][3:]}:
            found = self.derivative("ba", "jacobian", given)
            self.assertEqual(found["rows"], [*range(0, 150, 15), *range(150, 156)])
            self.assertEqual(found["cols"], [*range(11), 22, 23, 24, 31] * 2 + [35])
            by_error = self.differences("ba", given, ["cam", "x", "w"])[:2]
            self.assert_close(found["vals"], [by_error, -2 * given["w"]], 1e-6)

    def test_ht_with_a_bent_finger_and_a_spread_one(self):
        given = inputs.hand(False)
        given["theta"] = [0, 0, 0, 10, 20, 30] + [math.pi / 2, 0, 0, 0] + [0, math.pi / 2, 0, 0] + [0] * 12
        given["data"]["points"] = [[10, 20, 30]] * 5
        self.assert_close(self.output("ht", "objective", given), [[0, -2, -3], [3, -2, 0]] + [[0, -5, 0]] * 3)
        mirrored = copy.deepcopy(given)
        mirrored["data"]["model"]["is_mirrored"] = True
        self.assert_close(self.output("ht", "objective", mirrored)[3:6], [-3, -2, 0])

    def test_ht_jacobian(self):
        given = inputs.hand(False)
        self.assert_close(self.derivative("ht", "jacobian", given), self.differences("ht", given, ["theta"]), 1e-7)
        given = inputs.hand(True)
        rows = self.differences("ht", given, ["us", "theta"])
        expected = [row[i // 3 * 2:][:2] + row[-26:] for i, row in enumerate(rows)]
        self.assert_close(self.derivative("ht", "jacobian", given), expected, 1e-7)

    def test_particle(self):
        self.assertGreater(abs(landing(0)), 0.1)
        for order in ORDERS:
            with self.subTest(order):
                self.assertAlmostEqual(landing(self.output("particle", order, {"w": 0})), 0, delta=1e-4)

    def test_saddle(self):
        # Both descents follow the gradient of |v|^2, so each step only scales the start.
        start, scale, rate, streak = [1, -2], 1, 1e-5, 0
        while 2 * abs(scale) * math.hypot(*start) * min(1, rate) > 1e-5:
            self.assertLess(rate, 1, "a step would go up")
            scale, streak = scale * (1 - 2 * rate), streak + 1
            rate *= 2 if streak % 10 == 0 else 1
        for order in ORDERS:
            with self.subTest(order):
                found = self.output("saddle", order, {"start": start})
                self.assert_close([x / scale for x in found], start * 2, 1e-9)
