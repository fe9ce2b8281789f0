"""Runs the workspace's unit tests against a given source of the module that they test."""
import importlib
import os
import sys
import unittest
from importlib.machinery import ModuleSpec

ENVIRON = dict(os.environ)
sys.path[:0] = ["/app", "/app/tests"]


class Substitute:
    """An import hook, so that tests which reload the module get the same source again."""

    name = code = None

    def find_spec(self, name, path=None, target=None):
        return ModuleSpec(name, self) if name == self.name else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        module.__file__ = f"/app/{self.name}.py"
        exec(self.code, module.__dict__)


substitute = Substitute()
sys.meta_path.insert(0, substitute)


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


def load(name, code):
    """Return the tests of tests/test_NAME.py, as a new process would find them."""
    for key, module in list(sys.modules.items()):
        if (getattr(module, "__file__", None) or "").startswith("/app/"):
            del sys.modules[key]
    for key in os.environ.keys() - ENVIRON.keys():
        del os.environ[key]
    substitute.name, substitute.code = name, code
    return list(flatten(unittest.TestLoader().loadTestsFromModule(importlib.import_module(f"test_{name}"))))


def run(tests):
    result = unittest.TestResult()
    unittest.TestSuite(tests).run(result)
    return result
