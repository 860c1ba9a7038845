"""The GradBench tool's replies, above all to what is wrong."""
from gradbench import inputs
from gradbench.tool import ToolTest

MODULES = "hello llsq lse det ode gmm kmeans lstm ba ht particle saddle".split()


def changed_hand(correspondences=(0, 1, 1), **model):
    given = inputs.hand(True)
    given["data"]["correspondences"] = correspondences
    given["data"]["model"].update(model)
    return given


class Protocol(ToolTest):
    def assert_refused(self, reply, identifier, reason):
        self.assertEqual((reply["id"], reply["success"], "output" in reply), (identifier, False, False))
        self.assertIn(reason, reply["error"])
        self.assertEqual(self.output("hello", "double", 4), 8)

    def test_each_kind_of_message(self):
        self.assertEqual(self.send(id=0, kind="start", eval="hello"), {"id": 0, "tool": "adjoin"})
        for module in MODULES:
            self.assertEqual(self.send(id=1, kind="define", module=module), {"id": 1, "success": True})
        self.assertEqual(self.send(id=2, kind="analysis", of=1, valid=True), {"id": 2})
        self.assertEqual(self.send(id=3, kind="yet to be invented"), {"id": 3})

    def test_runs_repeat_until_both_minimums_are_met(self):
        counted = self.evaluate("lse", "gradient", {"x": [1, 1], "min_runs": 3, "min_seconds": 0})
        self.assertEqual([timing["name"] for timing in counted["timings"]], ["evaluate"] * 3)
        self.assertEqual(counted["output"], [0.5, 0.5])
        timed = self.evaluate("lse", "primal", {"x": [1] * 1000, "min_runs": 1, "min_seconds": 0.01})
        self.assertGreaterEqual(sum(timing["nanoseconds"] for timing in timed["timings"]), 0.0099e9)

    def test_malformed_lines(self):
        for line, reason in [(b"", "parse error"), (b'{"id": 1, "kind"', "parse error"), (b'"\xff"', "parse error"),
                             (b"[" * 100000, "parse error"), (b"1e999", "overflow"), (b"[1]", "field id"),
                             (b'{"id": "one"}', "message.id must be an integer")]:
            with self.subTest(line[:20]):
                self.assert_refused(self.send_line(line), None, reason)

    def test_unknown_names(self):
        self.assert_refused(self.send(id=1), 1, "field kind")
        self.assert_refused(self.send(id=2, kind="define", module="goodbye"), 2, "no module goodbye")
        self.assert_refused(self.evaluate("goodbye", "square", 1), 7, "no module goodbye")
        self.assert_refused(self.evaluate("hello", "cube", 1), 7, "no function cube")

    def test_wrong_inputs(self):
        for module, function, given, reason in [
            ("hello", "square", [1], "input must be a number"),
            ("hello", "square", 1e200, "not finite"),
            ("llsq", "gradient", {"x": [1], "n": 1}, "input.n must"),
            ("llsq", "gradient", {"x": [1, None], "n": 4}, "input.x must"),
            ("lse", "gradient", {"x": []}, "input.x must"),
            ("lse", "gradient", {"x": [1], "min_runs": "many"}, "input.min_runs must"),
            ("det", "gradient", {"A": [1, 2, 3], "ell": 2}, "input.A must be a list of length 4"),
            ("ode", "gradient", {"x": [1]}, "field s"),
            ("gmm", "jacobian", inputs.mixture() | {"l": [[1], [2]]}, "input.l[0] must"),
            ("kmeans", "dir", {"points": [[1, 2], [3]], "centroids": [[0, 0]]}, "input.points[1] must"),
            ("kmeans", "dir", {"points": [[1]], "centroids": [[0], [9]]}, "not finite"),
            ("lstm", "jacobian", inputs.network() | {"state": [[0] * 5] * 3}, "input.state must"),
            ("ba", "jacobian", inputs.bundle() | {"m": 0}, "input.m must"),
            ("ht", "jacobian", changed_hand([0, 1, 2]), "correspondences[2] must"),
            ("ht", "jacobian", changed_hand(parents=[0] * 21), "parents[0] must"),
            ("ht", "jacobian", changed_hand(triangles=[[0, 1, 21]] * 2), "triangles[0][2] must"),
            ("particle", "rr", {"w": 10}, "does not land"),
            ("saddle", "ff", {"start": [1]}, "input.start must"),
        ]:
            with self.subTest(module=module, reason=reason):
                self.assert_refused(self.evaluate(module, function, given), 7, reason)
