"""Runs a Python program of checks as `python ARGS` would, and notes when it has reached its end."""
import os
import re
import sys
import types

pending = os.path.join(os.environ.pop("PARANOIA_PENDING"), "main")
trusted = (os.path.dirname(os.__file__) + "/", os.environ.get("PARANOIA_ORACLE", "\0") + "/", "<frozen ")
program = types.ModuleType("__main__")


def is_under_test(frame):
    name = frame.f_code.co_filename
    if frame.f_globals is vars(program) or frame.f_globals is globals() or name.startswith(trusted):
        return False
    return not re.search(r"/(site|dist)-packages/|(^|/)tests?/[^/]+$", name)


def load():
    """Gives the program's source, its name, and the folder that Python would import from."""
    del sys.argv[0]
    if sys.argv[0] == "-c":
        return sys.argv.pop(1), "<string>", ""
    if sys.argv[0] == "-":
        return sys.stdin.read(), "<stdin>", ""
    program.__file__ = os.path.abspath(sys.argv[0])
    with open(program.__file__, "rb") as file:
        return file.read(), program.__file__, os.path.dirname(os.path.realpath(program.__file__))


def run():
    source, name, folder = load()
    if os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(__file__)):
        sys.path[0] = folder
    # Python 2 empties a module once nothing refers to it.
    program.__starter__, sys.modules["__main__"] = sys.modules["__main__"], program
    process = os.getpid()
    try:
        exec(compile(source, name, "exec", dont_inherit=True), vars(program))
    except SystemExit as end:
        trace = sys.exc_info()[2]
        while trace and not is_under_test(trace.tb_frame):
            trace = trace.tb_next
        if trace or end.code:
            raise
    if os.getpid() == process:
        os.remove(pending)


run()
