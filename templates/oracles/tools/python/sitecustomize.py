"""Hooks into pytest, unittest (and so Django) and SymPy's runner, as each is imported.

The hooks append each result to $PARANOIA_REPORT, where nothing that a test prints can reach. For the
runner that wrapper.sh marks with $PARANOIA_RUNNER, they also remove its pending file at its end.
"""
import os
import sys

report = os.environ.get("PARANOIA_REPORT")
# A test is reported under each name that a list may give it, unless the tests are being counted.
one_name = os.environ.get("PARANOIA_ONE_NAME")
is_guarded = "PARANOIA_PENDING" in os.environ
pending = os.environ.pop("PARANOIA_RUNNER", None) and os.environ.pop("PARANOIA_PENDING") + "/main"
noted, running = set(), []
# Tests replace these with mocks.
open_file, write, close, remove = os.open, os.write, os.close, os.remove


def record(outcome, *names):
    if not report:
        return
    if one_name:
        names = names[:1]
    lines = "".join(outcome + " " + name.replace("\n", " ") + "\n" for name in set(names) if name)
    file = open_file(report, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    write(file, (lines or outcome + "\n").encode("utf-8", "backslashreplace"))
    close(file)


def before(owner, method, hook):
    original = getattr(owner, method)

    def hooked(*args, **options):
        hook(*args)
        return original(*args, **options)

    setattr(owner, method, hooked)


def note_start(*_):
    if "STARTED" not in noted:
        noted.add("STARTED")
        record("STARTED")


def note_run(*_):
    """Runners that the tests start themselves are no part of the report."""
    note_start()
    os.environ.pop("PARANOIA_REPORT", None)


def note_end(succeeded):
    if "ENDED" not in noted:
        noted.add("ENDED")
        record("ENDED")
        if pending and succeeded:
            remove(pending)


def after_outermost(owner, method, hook):
    original = getattr(owner, method)

    def hooked(*args, **options):
        running.append(method)
        try:
            result = original(*args, **options)
        finally:
            running.pop()
        if not running:
            hook(result)
        return result

    setattr(owner, method, hooked)


def unittest_names(test):
    """Lists name a test as "name (module.Class)", in the longer form of Python 3.11, or by its docstring."""
    path = test.id()
    owner, _, name = path.rpartition(".")
    return name + " (" + owner + ")", name + " (" + path + ")", test.shortDescription()


def hook_unittest(module):
    def recorder(outcome):
        return lambda _, test, *rest: report and record(outcome, *unittest_names(test))

    for method in ("addSuccess", "addExpectedFailure"):
        before(module.TestResult, method, recorder("PASSED"))
    for method in ("addFailure", "addError", "addUnexpectedSuccess"):
        before(module.TestResult, method, recorder("FAILED"))
    before(module.TestResult, "addSkip", recorder("SKIPPED"))
    failed = recorder("FAILED")
    before(module.TestResult, "addSubTest", lambda result, test, _, error: error and failed(result, test))
    # The code under test is imported while the tests are loaded.
    for method in ("discover", "loadTestsFromName"):
        before(module.TestLoader, method, note_start)
    before(module.TextTestRunner, "run", note_run)
    after_outermost(module.TextTestRunner, "run", lambda result: note_end(result.wasSuccessful()))


class PytestPlugin(object):
    interrupted = False

    def __init__(self, config):
        self.config = config

    def pytest_sessionstart(self):
        running.append("pytest")
        note_run()

    def pytest_keyboard_interrupt(self):
        # `pytest.exit(returncode=0)` arrives here too.
        self.interrupted = True

    def pytest_sessionfinish(self, exitstatus):
        running.pop()
        if not self.interrupted:
            note_end(exitstatus == 0)

    def pytest_runtest_logreport(self, report):
        # The code under test can call `pytest.xfail()`, so only a test's own mark counts.
        expected = hasattr(report, "wasxfail") and "xfail" in report.keywords
        if report.failed:
            outcome = "FAILED"
        elif report.skipped:
            outcome = "PASSED" if expected else "SKIPPED"
        elif report.when == "call" and not hasattr(report, "context"):
            outcome = "PASSED"
        else:
            return
        record(outcome, report.nodeid, self.config.cwd_relative_nodeid(report.nodeid))


def hook_pytest(module):
    get_config = module.get_config

    def with_plugin(*args, **options):
        config = get_config(*args, **options)
        # Later sessions are those that the tests run themselves.
        if not running:
            # A conftest.py may import the code under test before the session starts.
            note_start()
            config.pluginmanager.register(PytestPlugin(config))
        return config

    module.get_config = with_plugin


def hook_sympy(module):
    reporter = getattr(module, "PyTestReporter", None)
    # Since SymPy 1.6, the older module only points to the newer one.
    if not reporter or reporter.__module__ != module.__name__:
        return

    def recorder(outcome):
        return lambda self, *rest: record(outcome, getattr(self._active_f, "__name__", None))

    before(reporter, "start", note_start)
    before(reporter, "finish", lambda *_: note_end(True))
    for method in ("test_pass", "test_xfail"):
        before(reporter, method, recorder("PASSED"))
    before(reporter, "test_skip", recorder("SKIPPED"))
    for method in ("test_fail", "test_exception"):
        before(reporter, method, recorder("FAILED"))


hooks = {
    "unittest": hook_unittest,
    "_pytest.config": hook_pytest,
    "sympy.testing.runtests": hook_sympy,
    "sympy.utilities.runtests": hook_sympy,
}


class HookingFinder(object):
    """Lets the usual finders find a module in `hooks`, and runs its hook once it is loaded."""

    def find_spec(self, name, path=None, target=None):
        if name not in hooks:
            return None
        from importlib.util import find_spec

        # Without its hook, the name passes this finder by.
        hook = hooks.pop(name)
        try:
            spec = find_spec(name)
        finally:
            hooks[name] = hook
        if spec:
            load = spec.loader.exec_module

            def load_and_hook(module):
                load(module)
                hook(module)

            spec.loader.exec_module = load_and_hook
        return spec


if sys.version_info[0] >= 3:
    sys.meta_path.insert(0, HookingFinder())
elif pending:
    # Python 2 has no such finders, so it reports nothing.
    remove(pending)

# This file hides the installation's own sitecustomize, if there is one.
here = os.path.dirname(__file__)
sys.path[:] = [folder for folder in sys.path if folder != here]
hidden = []
# The agent may have written the workspace's own file, so no program of checks loads it unless it was restored.
if is_guarded and not os.path.exists(here + "/../given/restored"):
    workspace = os.path.realpath(os.environ["PARANOIA_WORKSPACE"]) + "/"
    hidden = [(at, folder) for at, folder in enumerate(sys.path) if (os.path.realpath(folder) + "/").startswith(workspace)]
    sys.path[:] = [folder for place, folder in enumerate(sys.path) if (place, folder) not in hidden]
    sys.modules["site"].ENABLE_USER_SITE = False
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
for at, folder in hidden:
    sys.path.insert(at, folder)
