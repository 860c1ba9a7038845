"""Talks to the GradBench tool, which is built beside Adjoin."""
import json
import subprocess
import unittest

from harness.tools import ADJOIN


class ToolTest(unittest.TestCase):
    def setUp(self):
        self.tool = subprocess.Popen([ADJOIN.with_name("adjoin-gradbench")], stdin=subprocess.PIPE,
                                     stdout=subprocess.PIPE)

    def tearDown(self):
        rest, _ = self.tool.communicate()
        self.assertEqual((self.tool.returncode, rest), (0, b""))

    def send_line(self, line):
        self.tool.stdin.write(line + b"\n")
        self.tool.stdin.flush()
        return json.loads(self.tool.stdout.readline())

    def send(self, **message):
        return self.send_line(json.dumps(message).encode())

    def evaluate(self, module, function, given):
        return self.send(id=7, kind="evaluate", module=module, function=function, input=given)

    def output(self, module, function, given):
        reply = self.evaluate(module, function, given)
        self.assertTrue(reply["success"], reply)
        return reply["output"]
